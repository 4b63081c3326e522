import { Blueprint } from './nsx-blueprint.ts';
import { tagOf } from './nsx-shapes.ts';
import type { Body } from './nsx-simulator.ts';

const HOUR_MS = 3_600_000;
const builtIn = (name: string): string[] => [`/infra/services/${name}`];

/** A three-tier web shop behind a default deny, as Terraform left it and as people have changed it since. */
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
      { name: 'api-to-db', from: api, to: db, services: [estate.service('postgres', 'TCP/5432')] },
    ],
  });
  estate.denyByDefault();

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
