import type { Attributes } from '../../../estate/object-type.ts';
import { recordsAt, textAt } from '../../../json.ts';
import { SERVICES } from '../client.ts';
import { composerMismatch } from '../types/composer-mismatch.ts';
import { firewallRule } from '../types/firewall-rule.ts';
import { distributedFirewall, FIREWALL_KEY } from '../types/inventory.ts';
import { policyRule } from '../types/policy-rule.ts';
import { securityPolicy } from '../types/security-policy.ts';
import { service } from '../types/service.ts';
import type { Catalogue } from './catalogue.ts';
import { isListed, type Reader, valuesInState } from './context.ts';
import { addMirrorDifferences } from './mirrors.ts';
import { addPolicies, type ComposerPolicy, sectionNameOf } from './policies.ts';
import { addSections, type Section } from './sections.ts';

const POLICIES = `${SERVICES}/policy/securitypolicy`;

/** Adds Service Composer's policies, the firewall's own sections, and the firewall itself. */
export async function readRules(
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
    unpublished_on: clusters.flatMap(unpublishedIn),
    internal: reader.internal,
    deleted_services: deletedServices(reader, await catalogue),
    composer_status: composer?.status,
    composer_applied_to: settings?.appliedTo,
    composer_sections: composerSections(policies, sections),
  };
  snapshot.add(distributedFirewall, firewall, { key: FIREWALL_KEY, name: 'distributed firewall' });
}

function unpublishedIn(cluster: Attributes): string[] {
  const hasFailed = (status: Attributes): boolean => /fail|error/i.test(textAt(status, 'status'));
  const hosts = recordsAt(cluster, 'hostStatusList.hostStatus').filter(hasFailed);
  if (hosts.length > 0) return hosts.map((host) => `host ${textAt(host, 'hostName') || textAt(host, 'hostId')}`);
  return hasFailed(cluster) ? [`cluster ${textAt(cluster, 'clusterId')}`] : [];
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
