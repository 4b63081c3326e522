import * as z from 'zod';
import { groupBy } from '../../../collections.ts';
import { describeError } from '../../../errors.ts';
import type { ObjectRef } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import type { Identity } from '../../../estate/snapshot.ts';
import { asList, textAt } from '../../../json.ts';
import type { QueryRecord } from '../client.ts';
import { urnIn, uuidIn } from '../ids.ts';
import { adapter, adapterIdentity, connectionsOf } from '../types/adapter.ts';
import { vapp } from '../types/vapp.ts';
import { vm } from '../types/vm.ts';
import { SINCE } from '../versions.ts';
import type { Lists } from './lists.ts';
import { addListed, namedBy, type Reader } from './reader.ts';
import { readSecurityTags } from './security-tags.ts';
import { addVappNetworks } from './vapp-networks.ts';

const vmSchema = z.looseObject({ '@name': z.string(), '@href': z.string().optional(), '@id': z.string().optional() });

const vappSchema = z.looseObject({
  '@name': z.string(),
  // An empty element is text.
  Children: z.union([z.object({ Vm: z.preprocess(asList, z.array(vmSchema)) }), z.string()]).optional(),
});

const SETTLED_STATUSES = ['POWERED_ON', 'POWERED_OFF', 'SUSPENDED', 'MIXED'];

/**
 * No list has leases, tasks or every adapter, so a vApp is read whole, with its VMs, when state names it, when it may be
 * half made, or when a firewall depends on its addresses. The others are known from their records.
 */
export async function readVapps(reader: Reader, lists: Lists, needsEveryAdapter: boolean): Promise<void> {
  const [vmsByVapp, tagsOf] = await Promise.all([listVms(reader), readSecurityTags(reader)]);
  const managedVms = reader.managed('vcd_vapp_vm', 'vcd_vm');
  const homes = managedVms.map(({ vapp_name }) => ({ name: vapp_name }));
  const isNamed = namedBy('vapp', [...reader.managed('vcd_vapp'), ...homes]);
  const isNamedVm = namedBy(
    'vm',
    managedVms.map(({ id, href }) => ({ id, href })),
  );
  const standalone = new Set(reader.managedIds('vcd_vm'));
  const orgNetworks = new Set([...lists.networks.values()].map((record) => record['@name']));
  const tellsAll = (record: QueryRecord): boolean =>
    isSettled(record) && orgNetworks.has(textAt(record, '@networkName')) && !isNamedVm(vmKey(record), '');

  async function readVapp([key, record]: [string, QueryRecord]): Promise<void> {
    const parent = { type: vapp.name, key };
    const records = vmsByVapp.get(key);
    const isKnown =
      !needsEveryAdapter && !isNamed(key, record['@name']) && isSettled(record) && records?.every(tellsAll);
    const xml = isKnown ? undefined : await readWhole(reader, parent, record['@name']);
    const vms = typeof xml?.Children === 'object' ? xml.Children.Vm : [];
    const isWrapper =
      [record['@isAutoNature'], xml?.autoNature].includes('true') || vms.some((one) => standalone.has(vmKey(one)));
    const name = xml?.['@name'] ?? record['@name'];
    const createdBy = textAt(record, '@ownerName') || undefined;
    addListed(reader, vapp, { record, xml, vdc: lists.vdcOf(record) }, { key, name, createdBy, builtIn: isWrapper });
    const addOwn = (item: Attributes, raw: Attributes): void =>
      addVm(
        reader,
        { ...raw, tags: tagsOf?.(vmKey(item)) },
        { key: vmKey(item), name: textAt(item, '@name'), parent, createdBy },
      );
    for (const one of isKnown ? (records ?? []) : []) addOwn(one, { record: one, xml: primaryAdapter(one) });
    for (const one of vms) addOwn(one, { xml: one });
    addVappNetworks(reader.snapshot, { key, name }, xml);
  }
  await Promise.all([...new Map([...wrappersOf(vmsByVapp), ...lists.vapps])].map(readVapp));
}

/** By the key of their vApp. Nothing else may tell of a standalone VM, so a failure leaves those of state unread. */
async function listVms({ client, snapshot, managedIds }: Reader): Promise<Map<string, QueryRecord[]>> {
  const read = (): Promise<QueryRecord[]> => client.query('vm');
  const records = await (managedIds('vcd_vm').length > 0
    ? snapshot.attempt('the list of VMs', { types: [vm] }, read)
    : snapshot.optional('the list of VMs', read));
  return groupBy(
    (records ?? []).filter((record) => record['@isVAppTemplate'] !== 'true'),
    (record) => urnIn('vapp', record['@container']) ?? '',
  );
}

/** Records for the hidden vApps around standalone VMs, in case the list of vApps leaves those out. */
function wrappersOf(vmsByVapp: ReadonlyMap<string, QueryRecord[]>): [string, QueryRecord][] {
  return [...vmsByVapp].flatMap(([key, [record]]): [string, QueryRecord][] =>
    key && record?.['@isAutoNature'] === 'true'
      ? [[key, { ...record, '@name': textAt(record, '@containerName') || record['@name'] }]]
      : [],
  );
}

function isSettled(record: QueryRecord): boolean {
  return (
    SETTLED_STATUSES.includes(textAt(record, '@status')) &&
    record['@isBusy'] !== 'true' &&
    record['@taskStatus'] !== 'error'
  );
}

async function readWhole(
  { client, snapshot }: Reader,
  parent: ObjectRef,
  name: string,
): Promise<z.output<typeof vappSchema> | undefined> {
  try {
    return await client.xml(`vApp/vapp-${uuidIn(parent.key)}`, 'VApp', vappSchema, { since: SINCE.vmFirmware });
  } catch (error) {
    const message = `Could not read vApp ${name}: ${describeError(error)}`;
    snapshot.couldNotRead({ types: [vapp], key: parent.key }, message);
    snapshot.couldNotRead({ types: [vm], parent }, message);
    return undefined;
  }
}

function vmKey(item: Attributes): string {
  return urnIn('vm', item['@id']) ?? urnIn('vm', item['@href']) ?? textAt(item, '@name');
}

/** A record tells of one adapter, which this spells as a VM's own reply would. */
function primaryAdapter(record: QueryRecord): Attributes {
  const connection = { '@network': record['@networkName'], IpAddress: record['@ipAddress'], IsConnected: true };
  return { NetworkConnectionSection: { NetworkConnection: connection } };
}

function addVm(reader: Reader, raw: Attributes, own: Identity): void {
  const { key, name } = own;
  addListed(reader, vm, raw, own);
  for (const [position, connection] of connectionsOf(raw.xml).entries()) {
    const identity = { ...adapterIdentity(key, name, position), parent: { type: vm.name, key }, position };
    reader.snapshot.add(adapter, connection, identity);
  }
}
