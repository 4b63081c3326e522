import * as z from 'zod';
import { groupBy } from '../../../collections.ts';
import { describeError } from '../../../errors.ts';
import type { ObjectRef } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { asList, textAt } from '../../../json.ts';
import type { QueryRecord } from '../client.ts';
import { urnIn, uuidIn } from '../ids.ts';
import { vapp } from '../types/vapp.ts';
import { adapter, adapterIdentity, connectionsOf, vm } from '../types/vm.ts';
import type { Lists } from './lists.ts';
import { addListed, namedBy, type Reader, unlessRefused } from './reader.ts';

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
  const managedVms = reader.managed('vcd_vapp_vm');
  const homes = managedVms.map(({ vapp_name }) => ({ name: vapp_name }));
  const isNamed = namedBy('vapp', [...reader.managed('vcd_vapp'), ...homes]);
  const isNamedVm = namedBy(
    'vm',
    managedVms.map(({ id, href }) => ({ id, href })),
  );
  const vapps = [...lists.vapps];
  const bystanders = new Set(
    vapps
      .filter(([key, record]) => !needsEveryAdapter && !isNamed(key, record['@name']) && isSettled(record))
      .map(([key]) => key),
  );
  const vmRecords =
    bystanders.size > 0
      ? await reader.snapshot.optional('the list of VMs', () => unlessRefused(reader.client.query('vm')))
      : [];
  const vmsByVapp = groupBy(
    (vmRecords ?? []).filter((record) => record['@isVAppTemplate'] !== 'true'),
    (record) => urnIn('vapp', record['@container']),
  );
  const tellsAll = (record: QueryRecord): boolean =>
    isSettled(record) && !['', 'none'].includes(textAt(record, '@networkName')) && !isNamedVm(vmKey(record), '');

  await Promise.all(
    vapps.map(async ([key, record]) => {
      const parent = { type: vapp.name, key };
      const vms = vmsByVapp.get(key);
      const isKnown = bystanders.has(key) && vms?.every(tellsAll);
      const xml = isKnown ? undefined : await readWhole(reader, parent, record['@name']);
      // Cloud Director wraps each standalone VM in a vApp of its own.
      const identity = { key, name: xml?.['@name'] ?? record['@name'], builtIn: record['@isAutoNature'] === 'true' };
      addListed(reader, vapp, { record, xml, vdc: lists.vdcOf(record) }, identity);
      for (const one of isKnown ? (vms ?? []) : [])
        addVm(reader, parent, one, { record: one, xml: primaryAdapter(one) });
      for (const one of typeof xml?.Children === 'object' ? xml.Children.Vm : [])
        addVm(reader, parent, one, { xml: one });
    }),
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
    return await client.xml(`vApp/vapp-${uuidIn(parent.key)}`, 'VApp', vappSchema);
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

function addVm(reader: Reader, parent: ObjectRef, item: Attributes, raw: Attributes): void {
  const [key, name] = [vmKey(item), textAt(item, '@name')];
  addListed(reader, vm, raw, { key, name, parent });
  for (const [position, connection] of connectionsOf(raw.xml).entries()) {
    const identity = { ...adapterIdentity(key, name, position), parent: { type: vm.name, key }, position };
    reader.snapshot.add(adapter, connection, identity);
  }
}
