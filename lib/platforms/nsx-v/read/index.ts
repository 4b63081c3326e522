import { unique } from '../../../collections.ts';
import { DriftwallError } from '../../../errors.ts';
import { isRecord } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { proveLogin } from '../../http/session.ts';
import type { ReadContext } from '../../platform.ts';
import { elementsAt, type Item, NsxvClient, SERVICES, textAt } from '../client.ts';
import { selectsTag } from '../firewall/criteria.ts';
import { firewallExclusion } from '../types/firewall-exclusion.ts';
import { firewallRule, firewallSection } from '../types/firewall-rule.ts';
import { composerMismatch, distributedFirewall, FIREWALL_KEY } from '../types/inventory.ts';
import { policyRule } from '../types/policy-rule.ts';
import { securityPolicy } from '../types/security-policy.ts';
import { type Catalogue, readCatalogue } from './catalogue.ts';
import { isBuiltIn, noteVm, type Reader, valuesInState } from './context.ts';
import { addMembersAndVms, readMembers } from './members.ts';
import { addMirrorDifferences } from './mirrors.ts';
import { readNetwork } from './network.ts';
import { addPolicies, type ComposerPolicy, sectionNameOf } from './policies.ts';
import { addSections, type Section, sectionsOf } from './sections.ts';
import { addAttachments, readTags } from './tags.ts';

const FIREWALL = `/api/4.0/firewall/${FIREWALL_KEY}`;
const POLICIES = `${SERVICES}/policy/securitypolicy`;

export async function readNsxv({ http, credentials, snapshot, instances }: ReadContext): Promise<void> {
  const reader: Reader = { client: new NsxvClient(http, credentials), snapshot, instances, vms: new Map() };
  const status = await proveLogin(() => reader.client.document(`${FIREWALL}/status`, 'firewallStatus'));
  const sections = snapshot.attempt(
    'the firewall',
    { types: [firewallSection, firewallRule, composerMismatch] },
    async () => sectionsOf(await reader.client.document(`${FIREWALL}/config`, 'firewallConfiguration')),
  );
  const tagging = readTags(reader);
  const catalogue = sections.then((read) => readCatalogue(reader, scopesOf(reader, read ?? [])));
  const [members] = await Promise.all([
    catalogue.then(({ groups }) => readMembers(reader, groups, tagging)),
    readRules(reader, status, sections, catalogue),
    readExclusions(reader),
    readNetwork(reader),
  ]);
  const [tags, listed] = await Promise.all([tagging, catalogue]);
  if (tags) addAttachments(reader, tags, tagsThatMatter(reader, tags.tags, listed));
  addMembersAndVms(reader, members, listed, tags);
}

/** The global scope, each that state names, and the universal one where cross-vCenter sections show that it exists. */
function scopesOf(reader: Reader, sections: readonly Section[]): string[] {
  const isUniversal = sections.some(({ raw }) => textAt(raw, '@managedBy') === 'universalroot-0');
  const inState = valuesInState(reader, 'scopeid', 'nsx_service', 'nsx_security_group');
  return unique([FIREWALL_KEY, ...(isUniversal ? ['universalroot-0'] : []), ...inState]);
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
  status: Attributes,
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

  const clusters = elementsAt(status, 'clusterList.clusterStatus').filter(
    (each) => !/disabled/i.test(textAt(each, 'status')),
  );
  const firewall = {
    clusters: clusters.map(({ clusterId }) => clusterId),
    composer_status: composer?.status,
    composer_applied_to: settings?.appliedTo,
    composer_sections: composerSections(policies, sections),
  };
  snapshot.add(distributedFirewall, firewall, { key: FIREWALL_KEY, name: 'distributed firewall' });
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
    const list = await reader.client.document('/api/2.1/app/excludelist', 'VshieldAppConfiguration');
    if (list.excludeListConfiguration === undefined) throw new DriftwallError('the reply holds no list.');
    for (const entry of elementsAt(list, 'excludeListConfiguration.excludeMember')) {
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
