import { Blueprint } from './nsx-blueprint.ts';
import { addFirewall, addNatRule, addSegment, addTier0, addTier1 } from './nsx-routing.ts';
import { tagOf } from './nsx-shapes.ts';
import type { Body } from './nsx-simulator.ts';

const HOUR_MS = 3_600_000;
const SEGMENTS = { web: '10.20.1.1/24', api: '10.20.2.1/24', db: '10.20.3.1/24', tools: '10.20.8.1/23' };
const builtIn = (name: string): string[] => [`/infra/services/${name}`];

/** A three-tier web shop behind a gateway and a default deny, as Terraform left it and as people have changed it since. */
export function demoEstate(now: Date): Blueprint {
  const estate = new Blueprint();
  const tier = (name: string, ...addresses: string[]): string[] => {
    for (const [index, address] of addresses.entries()) {
      estate.vm(`${name}-0${index + 1}`, address, `tier|${name}`, 'env|prod');
    }
    return [estate.tagGroup(name, `tier|${name}`, 'env|prod')];
  };
  const web = tier('web', '10.20.1.11', '10.20.1.12');
  const api = tier('api', '10.20.2.11', '10.20.2.12');
  const db = tier('db', '10.20.3.11');
  const jump = tier('jump', '10.20.9.11');
  const builder = estate.vm('build-07', '10.20.8.17');
  const office = [estate.addressGroup('office', '10.80.0.0/16')];
  const guestWifi = [estate.addressGroup('guest-wifi', '10.80.64.0/20')];

  const postgres = estate.service('postgres', 'TCP/5432');

  const shared = estate.parentPolicy({
    name: 'shared',
    category: 'Infrastructure',
    sequence: 10,
    rules: [
      { name: 'dns', from: ['10.20.0.0/16'], to: ['10.0.0.53'], services: builtIn('DNS-UDP') },
      { name: 'office-to-jump', from: office, to: jump, services: builtIn('SSH') },
      // A policy fault that is in the configuration itself: the rule above hides this one.
      { name: 'no-guests-on-jump', action: 'DROP', from: guestWifi, to: jump, services: builtIn('SSH') },
      { name: 'jump-to-shop', from: jump, to: [...web, ...api, ...db], services: builtIn('SSH') },
    ],
  });
  const shop = estate.policy({
    name: 'shop',
    category: 'Application',
    sequence: 100,
    scope: [...web, ...api, ...db],
    rules: [
      { name: 'customers-to-web', to: web, services: builtIn('HTTPS') },
      { name: 'web-to-api', from: web, to: api, services: [estate.service('shop-api', 'TCP/8443')] },
      { name: 'api-to-db', from: api, to: db, services: [postgres] },
    ],
  });
  estate.denyByDefault();

  const perimeter = addTier0(estate, 'perimeter');
  const router = addTier1(estate, 'shop', perimeter);
  for (const [name, cidr] of Object.entries(SEGMENTS)) addSegment(estate, name, router, cidr);
  addFirewall(estate, perimeter, [
    { name: 'https-in', to: web, services: builtIn('HTTPS') },
    { name: 'office-in', from: office, services: [...builtIn('SSH'), ...builtIn('RDP')] },
    { name: 'dns-out', from: ['10.20.0.0/16'], services: builtIn('DNS-UDP') },
  ]);
  const firewallMatch = 'MATCH_INTERNAL_ADDRESS';
  addNatRule(estate, perimeter, {
    name: 'publish-web',
    action: 'DNAT',
    external: '198.51.100.10',
    internal: '10.20.1.11',
    firewallMatch,
  });
  // It bypasses the perimeter's firewall, as the provider's NAT rules do by default. Only api-to-db kept it harmless.
  addNatRule(estate, perimeter, {
    name: 'db-migration',
    action: 'DNAT',
    external: '198.51.100.25',
    internal: '10.20.3.11',
    service: postgres,
  });

  const { objects } = estate.manager;
  const by = (user: string, hoursAgo: number): Body => ({
    _last_modified_user: user,
    _last_modified_time: Math.floor(now.getTime() / 1000) * 1000 - hoursAgo * HOUR_MS,
  });
  Object.assign(objects.get(`${shop}/rules/api-to-db`) ?? {}, { source_groups: ['ANY'] }, by('admin', 7));
  objects.delete(`${shared}/rules/dns`);
  const temporary = estate.putRule(shared, { name: 'temp-rdp', from: office, to: db, services: builtIn('RDP') }, 50);
  Object.assign(temporary, { _create_user: 'helpdesk' }, by('helpdesk', 30));
  builder.tags = ['tier|api', 'env|prod'].map(tagOf);
  return estate;
}
