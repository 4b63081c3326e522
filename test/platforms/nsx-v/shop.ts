import { readFileSync } from 'node:fs';
import { emptyEstate } from './simulator.ts';

export const SHOP_STATE = JSON.parse(readFileSync(new URL('fixtures/shop.tfstate', import.meta.url), 'utf8'));

export const [INFRA, APP, WEB, DB] = [10, 11, 12, 13].map((number) => `securitygroup-${number}`);
export const [NTP, POSTGRES, API, DNS, HTTPS, SSH] = [449, 450, 451, 452, 453, 347].map(
  (number) => `application-${number}`,
);

export const named = (list, name) => list.find((each) => each.name === name);

/** The manager that `SHOP_STATE` was applied to. */
export function shop() {
  const estate = emptyEstate();
  const tiers = [
    {
      tier: 'app',
      group: APP,
      tag: 'securitytag-12',
      policy: 'policy-5',
      precedence: 5200,
      subnet: 2,
      vms: [111, 112],
    },
    { tier: 'db', group: DB, tag: 'securitytag-14', policy: 'policy-7', precedence: 5100, subnet: 3, vms: [121] },
    {
      tier: 'web',
      group: WEB,
      tag: 'securitytag-13',
      policy: 'policy-6',
      precedence: 5300,
      subnet: 1,
      vms: [101, 102],
    },
  ];
  const allow = (name, direction, peers, ...services) => ({ name, action: 'allow', direction, peers, services });
  const rules = {
    web: [allow('https-in', 'inbound', undefined, HTTPS), allow('to-next-tier', 'outbound', [APP], API)],
    app: [allow('to-next-tier', 'outbound', [DB], POSTGRES)],
    db: [],
  };
  const interfaces = [];
  for (const [index, { tier, group, tag, policy, precedence, subnet, vms }] of tiers.entries()) {
    const [name, description, wire] = [`shop-${tier}`, `Shop ${tier} tier`, `virtualwire-${index + 1}`];
    estate.tags.push({ id: tag, name: `shop.${tier}`, description });
    estate.groups.push({ id: group, name, sets: [{ criteria: [['VM.SECURITY_TAG', '=', `shop.${tier}`]] }] });
    estate.vms.push(
      ...vms.map((id, at) => ({
        id: `vm-${id}`,
        name: `${tier}-0${at + 1}`,
        ip: `10.20.${subnet}.1${at + 1}`,
        tags: [tag],
      })),
    );
    estate.policies.push({
      id: policy,
      name,
      description: `Traffic of the ${tier} tier`,
      precedence,
      groups: [group],
      rules: [...rules[tier], allow('to-infra', 'outbound', [INFRA], DNS, NTP)],
    });
    estate.switches.push({ id: wire, name, description });
    interfaces.push({ index: 10 + index, name, address: `10.20.${subnet}.1`, connectedTo: wire });
  }
  estate.services.push(
    { id: HTTPS, name: 'shop-https', description: 'Storefront', protocol: 'TCP', ports: '443' },
    { id: API, name: 'shop-api', description: 'Orders & stock API', protocol: 'TCP', ports: '9000-9010,8443' },
    { id: POSTGRES, name: 'shop-postgres', description: 'PostgreSQL', protocol: 'TCP', ports: '5432' },
    { id: DNS, name: 'shop-dns', description: 'Shared infrastructure', protocol: 'UDP', ports: '53' },
    { id: NTP, name: 'shop-ntp', description: 'Shared infrastructure', protocol: 'UDP', ports: '123' },
  );
  estate.groups.push({
    id: INFRA,
    name: 'shop-infra',
    sets: [
      {
        operator: 'AND',
        criteria: [
          ['VM.GUEST_OS_FULL_NAME', 'contains', 'Linux'],
          ['VM.NAME', 'starts_with', 'infra-'],
        ],
      },
      { criteria: [['VM.GUEST_HOST_NAME', 'ends_with', '.infra.example.test']] },
    ],
  });
  estate.vms.push(
    { id: 'vm-131', name: 'infra-dns', os: 'Linux', ip: '10.20.9.10', tags: [] },
    { id: 'vm-140', name: 'build-01', ip: '10.20.8.40', tags: [] },
    { id: 'vm-10', name: 'vcenter', ip: '10.20.0.10', tags: [] },
  );
  estate.policies.push({
    id: 'policy-8',
    name: 'shop-deny',
    precedence: 4000,
    groups: [WEB, APP, DB],
    rules: ['outbound', 'inbound'].map((direction) => ({ name: `deny-${direction}`, action: 'block', direction })),
  });
  estate.excluded.push('vm-10');
  estate.ipSets.push({ id: 'ipset-2', name: 'dhcp-standby', value: '10.20.9.12,10.20.9.16/30' });
  const relay = {
    servers: ['10.20.9.11', '10.20.9.10'],
    ipSets: ['ipset-2'],
    agents: [
      [10, '10.20.2.1'],
      [12, '10.20.1.1'],
    ],
  };
  const natRules = [
    {
      ruleId: 196609,
      ruleType: 'user',
      action: 'dnat',
      originalAddress: '203.0.113.10',
      translatedAddress: '10.20.1.11',
    },
  ];
  estate.edges.push(
    { id: 'edge-1', name: 'perimeter', type: 'gatewayServices', natRules },
    { id: 'edge-2', name: 'shop-router', type: 'distributedRouter', interfaces, relay },
  );
  return estate;
}
