import { XMLBuilder } from 'fast-xml-parser';
import { basics, groupXml, interfaceXml, policyXml, relayXml, sectionXml, serviceXml, vmXml } from './replies.ts';

export const CREDENTIALS = { username: 'auditor', password: 'p4ss:word-of-the-auditor' };

const builder = new XMLBuilder({ ignoreAttributes: false, attributeNamePrefix: '@', suppressBooleanAttributes: false });
const xml = (document, status = 200) => ({
  status,
  headers: { 'content-type': 'application/xml' },
  body: `<?xml version="1.0" encoding="UTF-8"?>${builder.build(document)}`,
});

export const NOT_FOUND = xml({ error: { details: 'The requested object could not be found.', errorCode: 202 } }, 404);

const TESTS = {
  '=': (text, value) => text === value,
  contains: (text, value) => text.includes(value),
  starts_with: (text, value) => text.startsWith(value),
  ends_with: (text, value) => text.endsWith(value),
};

/** Lets through only GET requests with the auditor's Basic login, as the Auditor role does. */
export function forAuditor(simulator) {
  const authorization = `Basic ${btoa(`${CREDENTIALS.username}:${CREDENTIALS.password}`)}`;
  return (request) =>
    request.headers.authorization === authorization && request.method === 'GET'
      ? simulator(request)
      : { status: 403, headers: { 'content-type': 'text/html' }, body: '<html><body>HTTP Status 403</body></html>' };
}

/** An NSX-V manager that holds `estate`. It answers from the estate as it stands at each request. */
export function simulateNsxv(estate, largestPage = 1024) {
  return forAuditor(({ url }) => {
    for (const [pattern, reply] of routes(estate, url.searchParams, largestPage)) {
      const match = new RegExp(`^/api/${pattern}$`).exec(url.pathname);
      const document = match && reply(match[1]);
      if (document) return xml(document);
    }
    return NOT_FOUND;
  });
}

function routes(estate, query, largestPage) {
  const named = () => {
    const byId = new Map([...estate.services, ...estate.groups, ...estate.vms].map((each) => [each.id, each]));
    return (id) => byId.get(id) ?? { id };
  };
  const find = (list, id) => list.find((each) => each.id === id);
  const page = (element, items, [start, size] = ['startIndex', 'pageSize'], usual = 1024) => {
    const startIndex = Number(query.get(start) ?? 0);
    const pageSize = Math.min(Number(query.get(size) ?? usual), largestPage);
    return {
      pagingInfo: { pageSize, startIndex, totalCount: items.length },
      [element]: items.slice(startIndex, startIndex + pageSize),
    };
  };
  const tagged = (id) => estate.vms.filter(({ tags }) => tags.includes(id));
  const ifGroup = (reply) => (id) => find(estate.groups, id) && reply(membersOf(find(estate.groups, id), estate));
  const list = (element, items) => () => ({ list: { [element]: items() } });
  const S = '2.0/services';
  return [
    [`${S}/application/scope/globalroot-0`, list('application', () => estate.services.map(serviceXml))],
    [`${S}/applicationgroup/scope/globalroot-0`, list('applicationGroup', () => estate.serviceGroups ?? [])],
    [`${S}/securitygroup/scope/globalroot-0`, list('securitygroup', () => estate.groups.map(groupXml))],
    [
      `${S}/ipset/scope/globalroot-0`,
      list('ipset', () => estate.ipSets.map((set) => ({ ...basics('IPSet', set), value: set.value }))),
    ],
    [
      `${S}/ipset/scope/universalroot-0`,
      () =>
        estate.universalIpSets && {
          list: { ipset: estate.universalIpSets.map((set) => ({ ...basics('IPSet', set), value: set.value })) },
        },
    ],
    [
      `${S}/application/scope/edge-1`,
      () => estate.edgeServices && { list: { application: estate.edgeServices.map(serviceXml) } },
    ],
    [
      `${S}/securitygroup/(.+)/translation/virtualmachines`,
      ifGroup((vms) => ({ vmnodes: { vmnode: vms.map(({ id, name }) => ({ vmId: id, vmName: name })) } })),
    ],
    [
      `${S}/securitygroup/(.+)/translation/ipaddresses`,
      ifGroup((vms) => ({ ipNodes: { ipNode: vms.map(({ ip }) => ({ ipAddresses: { string: ip } })) } })),
    ],
    [
      `${S}/securitytags/tag`,
      () => ({
        securityTags: page(
          'securityTag',
          estate.tags.map((tag) => ({
            ...basics('SecurityTag', tag),
            systemResource: tag.system ?? false,
            vmCount: tagged(tag.id).length,
          })),
        ),
      }),
    ],
    [
      `${S}/securitytags/tag/(.+)/vm`,
      (id) => find(estate.tags, id) && { basicinfolist: { basicinfo: tagged(id).map(vmXml) } },
    ],
    [
      `${S}/policy/securitypolicy/all`,
      (_, byId = named()) => ({
        securityPolicies: page(
          'securityPolicy',
          estate.policies.map((policy) => policyXml(policy, byId)),
        ),
      }),
    ],
    [
      `${S}/policy/securitypolicy/status`,
      () => ({ serviceComposerStatus: { status: estate.composerStatus ?? 'in_sync' } }),
    ],
    [
      `${S}/policy/securitypolicy/serviceprovider/firewall`,
      () => ({ SecurityPolicyFirewallConfig: { appliedTo: 'dfw_only' } }),
    ],
    [
      '2.1/app/excludelist',
      () => ({
        VshieldAppConfiguration: {
          excludeListConfiguration: {
            objectId: 'excludeList-1',
            excludeMember: estate.excluded.map((id) => ({ member: vmXml(find(estate.vms, id)) })),
          },
        },
      }),
    ],
    [
      '4.0/firewall/globalroot-0/config',
      (_, byId = named()) => ({
        firewallConfiguration: {
          layer3Sections: {
            section: [
              ...estate.sections,
              ...composerSections(estate),
              ...estate.lowSections,
              estate.defaultSection,
            ].map((section) => sectionXml(section, byId)),
          },
          layer2Sections: { section: estate.layer2Sections.map((section) => sectionXml(section, byId)) },
          layer3RedirectSections: {
            section: sectionXml({ id: 1002, name: 'Default Section', rules: estate.redirects ?? [] }, byId),
          },
        },
      }),
    ],
    [
      '4.0/firewall/globalroot-0/status',
      () => ({
        firewallStatus: {
          status: 'published',
          clusterList: {
            clusterStatus: estate.clusters.map((clusterId) => ({
              clusterId,
              status: 'published',
              hostStatusList: { hostStatus: estate.hosts },
            })),
          },
        },
      }),
    ],
    [
      '2.0/vdn/scopes',
      () => ({
        vdnScopes: {
          vdnScope: {
            ...basics('VdnScope', { id: 'vdnscope-1', name: 'tz-main' }),
            controlPlaneMode: 'UNICAST_MODE',
            clusters: { cluster: estate.zoneClusters?.map((objectId) => ({ cluster: { objectId } })) },
          },
        },
      }),
    ],
    [
      '2.0/vdn/switches',
      () => ({
        vdsContexts: {
          vdsContext: { switch: { objectId: 'dvs-21', name: 'vds-1' }, mtu: 1600, promiscuousMode: false },
        },
      }),
    ],
    [
      '2.0/vdn/virtualwires',
      () => ({
        virtualWires: {
          dataPage: page(
            'virtualWire',
            estate.switches.map((wire) => ({
              ...basics('VirtualWire', wire),
              tenantId: 'shop',
              vdnScopeId: 'vdnscope-1',
              controlPlaneMode: 'UNICAST_MODE',
            })),
            ['startindex', 'pagesize'],
            20,
          ),
        },
      }),
    ],
    [
      '4.0/edges',
      () => ({
        pagedEdgeList: {
          edgePage: page(
            'edgeSummary',
            estate.edges.map((edge) => ({ ...basics('Edge', edge), edgeType: edge.type })),
          ),
        },
      }),
    ],
    [
      '4.0/edges/(.+)/interfaces',
      (id, { interfaces } = find(estate.edges, id)) =>
        interfaces && { interfaces: { interface: interfaces.map(interfaceXml) } },
    ],
    [
      '4.0/edges/(.+)/dhcp/config/relay',
      (id, { relay } = find(estate.edges, id)) => ({ relay: relay ? relayXml(relay) : '' }),
    ],
    ['4.0/edges/(.+)/nat/config', (id) => ({ nat: { natRules: { natRule: find(estate.edges, id).natRules } } })],
    [
      '4.0/edges/(.+)/firewall/config',
      (id) => ({ firewall: find(estate.edges, id).firewall ?? { enabled: false, defaultPolicy: { action: 'deny' } } }),
    ],
    [
      '4.0/edges/(.+)/loadbalancer/config',
      (id) => ({ loadBalancer: find(estate.edges, id).balancer ?? { enabled: false } }),
    ],
    ['4.0/edges/(.+)/vnics', (id) => ({ vnics: { vnic: find(estate.edges, id).vnics?.map(interfaceXml) } })],
    ['4.0/edges/(.+)/routing/config', (id) => ({ routing: find(estate.edges, id).routing ?? '' })],
  ];
}

function membersOf({ sets, members = [], excluded = [] }, estate) {
  const { vms, tags, groups } = estate;
  const nested = groups.filter(({ id }) => members.includes(id)).flatMap((group) => membersOf(group, estate));
  const tagNames = new Map(tags.map(({ id, name }) => [id, name]));
  const meets = (vm, [key, criteria, value]) => {
    const texts = {
      'VM.NAME': [vm.name],
      'VM.GUEST_OS_FULL_NAME': [vm.os ?? ''],
      'VM.SECURITY_TAG': vm.tags.map((id) => tagNames.get(id) ?? ''),
    };
    return (texts[key] ?? []).some((text) => TESTS[criteria](text, value));
  };
  const isDynamic = (vm) =>
    sets.some(({ operator, criteria }) => criteria[operator === 'AND' ? 'every' : 'some']((each) => meets(vm, each)));
  return vms.filter(
    (vm) => (members.includes(vm.id) || nested.includes(vm) || isDynamic(vm)) && !excluded.includes(vm.id),
  );
}

/** What Service Composer publishes. `tamper` stands for a hand edit of a policy's section, and `publishedAt` for a move. */
function composerSections({ policies }) {
  let id = 2000;
  const rulesOf = (policy) =>
    policy ? [...policy.rules, ...rulesOf(policies.find((each) => each.id === policy.parent))] : [];
  return policies
    .filter((policy) => policy.groups.length > 0 && rulesOf(policy).length > 0)
    .toSorted((a, b) => (b.publishedAt ?? b.precedence) - (a.publishedAt ?? a.precedence))
    .map((policy) => {
      const rules = rulesOf(policy).map(({ name, action, direction, peers, services, negated, enabled = true }) => ({
        id: ++id,
        name,
        action: action === 'block' ? 'deny' : action,
        disabled: !enabled || peers?.length === 0 || services?.length === 0,
        sources: direction === 'inbound' ? peers : policy.groups,
        destinations: direction === 'outbound' ? peers : policy.groups,
        sourcesExcluded: negated && direction === 'inbound',
        destinationsExcluded: negated && direction === 'outbound',
        services,
      }));
      policy.tamper?.(rules);
      return { id: ++id, name: `${policy.name} :: NSX Service Composer - Firewall`, rules };
    });
}

/** A manager as it is installed, but with the default rule set to deny. */
export function emptyEstate() {
  const dhcp = { id: 'application-22', name: 'DHCP-Server', protocol: 'UDP', ports: '67' };
  return {
    services: [dhcp, { id: 'application-347', name: 'SSH', protocol: 'TCP', ports: '22' }],
    groups: [],
    ipSets: [],
    tags: [{ id: 'securitytag-1', name: 'ANTI_VIRUS.VirusFound.threat=high', system: true }],
    vms: [],
    policies: [],
    excluded: [],
    sections: [],
    lowSections: [],
    defaultSection: {
      id: 1003,
      name: 'Default Section Layer3',
      rules: [
        { id: 1003, name: 'Default Rule DHCP', action: 'allow', services: [dhcp.id] },
        { id: 1002, name: 'Default Rule', action: 'deny' },
      ],
    },
    layer2Sections: [
      { id: 1001, name: 'Default Section Layer2', rules: [{ id: 1001, name: 'Default Rule', action: 'allow' }] },
    ],
    clusters: ['domain-c7'],
    switches: [],
    edges: [],
  };
}
