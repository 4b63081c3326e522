import type { ReadContext } from '../../../contract/platform.ts';
import { DriftwallError } from '../../../errors.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { hasStatus } from '../../../http/failure.ts';
import { proveLogin } from '../../../http/session.ts';
import { isRecord, recordsAt, textAt } from '../../../json.ts';
import { type Item, NsxvClient, SERVICES } from '../client.ts';
import { selectsTag } from '../firewall/criteria.ts';
import { composerMismatch } from '../types/composer-mismatch.ts';
import { firewallExclusion } from '../types/firewall-exclusion.ts';
import { firewallRule, firewallSection } from '../types/firewall-rule.ts';
import { distributedFirewall, FIREWALL_KEY } from '../types/inventory.ts';
import { policyRule } from '../types/policy-rule.ts';
import { securityPolicy } from '../types/security-policy.ts';
import { service } from '../types/service.ts';
import { type Catalogue, readCatalogue } from './catalogue.ts';
import { isBuiltIn, isListed, noteVm, type Reader, valuesInState } from './context.ts';
import { addMembersAndVms, readMembers } from './members.ts';
import { addMirrorDifferences } from './mirrors.ts';
import { readNetwork } from './network.ts';
import { addPolicies, type ComposerPolicy, sectionNameOf } from './policies.ts';
import { addOperands, addSections, operandsIn, type Section, sectionsOf } from './sections.ts';
import { addAttachments, readTags } from './tags.ts';

const FIREWALL = `/api/4.0/firewall/${FIREWALL_KEY}`;
const EXCLUSIONS = '/api/2.1/app/excludelist';
const POLICIES = `${SERVICES}/policy/securitypolicy`;

export async function readNsxv({ http, credentials, snapshot, instances, internal }: ReadContext): Promise<void> {
  const reader: Reader = { client: new NsxvClient(http, credentials), snapshot, instances, internal, vms: new Map() };
  const status = await logIn(reader);
  const sections = snapshot.attempt(
    'the firewall',
    { types: [firewallSection, firewallRule, composerMismatch] },
    async () => sectionsOf(await reader.client.document(`${FIREWALL}/config`, 'firewallConfiguration')),
  );
  const operands = sections.then((read = []) => operandsIn(read));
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
  const mattering = new Set(
    tags.filter(
      ({ objectId: key, name }) => managed.has(key) || criteria.some((each) => selectsTag(each, { key, name })),
    ),
  );
  return (tag) => mattering.has(tag);
}

async function readRules(
  reader: Reader,
  status: Attributes | undefined,
  readingSections: Promise<Section[] | undefined>,
  catalogue: Promise<Catalogue>,
): Promise<void> {
  const { client, snapshot } = reader;
  const [items, composer, settings, sections = []] = await Promise.all([
    snapshot.attempt('the security policies', { types: [securityPolicy, policyRule, composerMismatch] }, () =>
      client.pages({ path: `${POLICIES}/all`, root: 'securityPolicies', items: 'securityPolicy' }),
    ),
    snapshot.attempt("Service Composer's status", { types: [composerMismatch] }, () =>
      client.document(`${POLICIES}/status`, 'serviceComposerStatus'),
    ),
    snapshot.attempt("Service Composer's settings", { types: [distributedFirewall] }, () =>
      client.document(`${POLICIES}/serviceprovider/firewall`, 'SecurityPolicyFirewallConfig'),
    ),
    readingSections,
  ]);
  const policies = addPolicies(reader, items ?? [], sections);
  await snapshot.attempt("Service Composer's sections", { types: [firewallRule] }, async () =>
    addMirrorDifferences(reader, policies),
  );
  // A section that only bears Service Composer's name is hand-made, which only the whole list of policies can show.
  const composed = new Set(policies.map(({ section }) => section));
  const isComposed = (section: Section): boolean =>
    items ? composed.has(section) : section.name.endsWith(sectionNameOf(''));
  addSections(
    reader,
    sections.filter((section) => !isComposed(section)),
    await catalogue,
  );

  if (!status) return;
  const clusters = recordsAt(status, 'clusterList.clusterStatus').filter(
    (each) => !/disabled/i.test(textAt(each, 'status')),
  );
  const firewall = {
    clusters: clusters.map(({ clusterId }) => clusterId),
    internal: reader.internal,
    deleted_services: deletedServices(reader, await catalogue),
    composer_status: composer?.status,
    composer_applied_to: settings?.appliedTo,
    composer_sections: composerSections(policies, sections),
  };
  snapshot.add(distributedFirewall, firewall, { key: FIREWALL_KEY, name: 'distributed firewall' });
}

function deletedServices(reader: Reader, { services }: Catalogue): string[] {
  if (!isListed(reader, service)) return [];
  const listed = new Set(services.map(({ key }) => key));
  return [...valuesInState(reader, 'id', 'nsx_service')].filter((id) => !listed.has(id));
}

function composerSections(policies: readonly ComposerPolicy[], sections: readonly Section[]): Attributes[] {
  const placed = policies
    .flatMap(({ policy, section }) =>
      section ? { precedence: policy.form.precedence, position: section.position } : [],
    )
    .sort((a, b) => a.position - b.position);
  const last = placed.at(-1);
  return [...placed, { position: last ? last.position + 1 : sections.find(({ isDefault }) => isDefault)?.position }];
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
