import type { ReadContext } from '../../../contract/platform.ts';
import { DriftwallError } from '../../../errors.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { hasStatus } from '../../../http/failure.ts';
import { proveLogin } from '../../../http/session.ts';
import { isRecord, recordsAt, textAt } from '../../../json.ts';
import { type Item, NsxvClient } from '../client.ts';
import { type Criterion, isOnTags, selectsTag } from '../firewall/criteria.ts';
import { composerMismatch } from '../types/composer-mismatch.ts';
import { firewallExclusion } from '../types/firewall-exclusion.ts';
import { firewallRule, firewallSection } from '../types/firewall-rule.ts';
import { distributedFirewall, FIREWALL_KEY } from '../types/inventory.ts';
import { redirectRule } from '../types/unmodelled.ts';
import { type Catalogue, readCatalogue } from './catalogue.ts';
import { isBuiltIn, noteVm, type Reader, valuesInState } from './context.ts';
import { addMembersAndVms, readMembers } from './members.ts';
import { readNetwork } from './network.ts';
import { readRules } from './rules.ts';
import { addOperands, addRedirectRules, operandsIn, sectionsOf } from './sections.ts';
import { addAttachments, readTags } from './tags.ts';

const FIREWALL = `/api/4.0/firewall/${FIREWALL_KEY}`;
const EXCLUSIONS = '/api/2.1/app/excludelist';

export async function readNsxv({ http, credentials, snapshot, instances, internal }: ReadContext): Promise<void> {
  const reader: Reader = { client: new NsxvClient(http, credentials), snapshot, instances, internal, vms: new Map() };
  const status = await logIn(reader);
  const configuration = snapshot.attempt(
    'the firewall',
    { types: [firewallSection, firewallRule, composerMismatch, redirectRule] },
    async () => {
      const reply = await reader.client.document(`${FIREWALL}/config`, 'firewallConfiguration');
      return { sections: sectionsOf(reply), redirects: recordsAt(reply, 'layer3RedirectSections.section.*.rule') };
    },
  );
  const sections = configuration.then((read) => read?.sections);
  const operands = configuration.then((read) =>
    operandsIn(read ? [...read.sections.flatMap(({ rules }) => rules), ...read.redirects] : []),
  );
  const tagging = readTags(reader);
  const catalogue = readCatalogue(reader, operands);
  const [members] = await Promise.all([
    Promise.all([catalogue, operands]).then(([{ groups }, named]) =>
      readMembers(
        reader,
        groups.filter(({ key, builtIn }) => !builtIn || named.has(key)),
        tagging,
      ),
    ),
    readRules(reader, status, sections, catalogue),
    readExclusions(reader),
    readNetwork(reader),
  ]);
  const [tags, listed] = await Promise.all([tagging, catalogue]);
  addRedirectRules(reader, (await configuration)?.redirects ?? []);
  addOperands(reader, await operands);
  if (tags) addAttachments(reader, tags, tagsThatMatter(reader, tags.tags, listed));
  addMembersAndVms(reader, members, listed, tags);
}

/** Proves the login by reading the firewall's status. If the manager answers, but not with that, another read proves it. */
async function logIn({ client, snapshot }: Reader): Promise<Attributes | undefined> {
  try {
    return await proveLogin(() => client.document(`${FIREWALL}/status`, 'firewallStatus'));
  } catch (error) {
    if (!hasStatus(error, 400, 404, 500)) throw error;
    await proveLogin(() => client.document(EXCLUSIONS, 'VshieldAppConfiguration'));
    return snapshot.attempt("the firewall's status", { types: [distributedFirewall] }, () => Promise.reject(error));
  }
}

/** Tags that Terraform manages, or that a group of Terraform's selects. */
function tagsThatMatter(reader: Reader, tags: readonly Item[], { groups }: Catalogue): (tag: Item) => boolean {
  const managed = valuesInState(reader, 'id', 'nsx_security_tag', 'nsx_security_group');
  const criteria = groups.flatMap(({ key, form }) =>
    managed.has(key) ? form.dynamic_membership.flatMap(({ rules }) => rules) : [],
  );
  const isExact = ({ key, criteria }: Criterion): boolean => key === 'VM.SECURITY_TAG' && criteria === '=';
  const names = new Set(criteria.filter(isExact).map(({ value }) => value.toLowerCase()));
  const others = criteria.filter((each) => isOnTags(each) && !isExact(each));
  const mattering = new Set(
    tags.filter(
      ({ objectId: key, name }) =>
        managed.has(key) || names.has(name.toLowerCase()) || others.some((each) => selectsTag(each, { key, name })),
    ),
  );
  return (tag) => mattering.has(tag);
}

async function readExclusions(reader: Reader): Promise<void> {
  await reader.snapshot.attempt('the exclusion list', { types: [firewallExclusion] }, async () => {
    const list = await reader.client.document(EXCLUSIONS, 'VshieldAppConfiguration');
    if (list.excludeListConfiguration === undefined) throw new DriftwallError('the reply holds no list.');
    for (const entry of recordsAt(list, 'excludeListConfiguration.excludeMember')) {
      const [key, name] = [textAt(entry, 'member.objectId'), textAt(entry, 'member.name')];
      if (!key || !isRecord(entry.member)) throw new DriftwallError('one of its entries names no VM.');
      noteVm(reader, key, name, entry.member);
      reader.snapshot.add(firewallExclusion, entry.member, {
        key,
        name: name || key,
        builtIn: isBuiltIn(entry) || isBuiltIn(entry.member),
      });
    }
  });
}
