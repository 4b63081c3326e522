import type { Credentials } from '../../lib/config/credentials.ts';
import { Blueprint } from '../../lib/demo/nsx-blueprint.ts';
import type { PolicySpec, RuleSpec } from '../../lib/demo/nsx-shapes.ts';
import { simulateNsx } from '../../lib/demo/nsx-simulator.ts';
import type { Simulator } from '../../lib/demo/serve.ts';

/**
 * Each application is 100 resources: 20 tagged VMs, 40 groups, 7 services, and 50 rules, of which 20 are inline in one
 * policy and 30 stand alone in two parent policies.
 */
const PER_APPLICATION = 100;
const ROLES = 10;
const SERVICES = 7;

/** A clean estate that denies by default, with no rule that is shadowed, dead or tied. */
export function blueprintOf(resources: number, states = 1): Blueprint {
  const estate = new Blueprint();
  estate.denyByDefault();
  const applications = Math.max(1, Math.round(resources / PER_APPLICATION));
  for (let index = 0; index < applications; index++) {
    estate.state = index % states;
    addApplication(estate, index);
  }
  return estate;
}

export function generate(
  resources: number,
  states = 1,
): { states: object[]; simulator: Simulator; credentials: Credentials } {
  const estate = blueprintOf(resources, states);
  const { manager } = estate;
  return { states: estate.states(), simulator: simulateNsx(manager).simulator, credentials: manager.credentials };
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

function addApplication(estate: Blueprint, index: number): void {
  const app = `app${index}`;
  const network = (first: number): string => `10.${first + (index >> 8)}.${index & 255}`;
  times(ROLES * 2, (vm) =>
    estate.vm(
      `${app}-vm${vm}`,
      `${network(16)}.${10 + vm}`,
      `app|${app}`,
      `role|r${vm % ROLES}`,
      `site|s${Math.floor(vm / ROLES)}`,
    ),
  );
  const whole = estate.tagGroup(app, `app|${app}`);
  const roles = times(ROLES, (role) => estate.tagGroup(`${app}-r${role}`, `app|${app}`, `role|r${role}`));
  const replicas = times(ROLES * 2, (vm) =>
    estate.tagGroup(`${app}-replica${vm}`, `app|${app}`, `role|r${vm % ROLES}`, `site|s${Math.floor(vm / ROLES)}`),
  );
  const clients = times(9, (client) =>
    estate.addressGroup(`${app}-clients${client}`, `${network(128)}.${client * 16}/28`),
  );
  const services = times(SERVICES, (service) =>
    estate.service(`${app}-s${service}`, `TCP/${8000 + (index % 100) * 10 + service}`),
  );

  const at = (items: string[], place: number): string[] => items.slice(place % items.length).slice(0, 1);
  const rule = (name: string, from: string[], to: string[], service: number): RuleSpec => ({
    name: `${app}-${name}`,
    from,
    to,
    services: at(services, service),
  });
  const policy = (name: string, place: number, rules: RuleSpec[]): PolicySpec => ({
    name: `${app}-${name}`,
    category: 'Application',
    sequence: (index * 3 + place) * 10,
    scope: [whole],
    rules,
  });
  const access = times(9, (n) => rule(`access${n}`, at(clients, n), at(roles, n), n));
  const block = { ...rule('block', ['192.0.2.0/24'], [whole], 0), action: 'DROP' };
  estate.parentPolicy(policy('edge', 0, [block, ...access]));
  estate.policy(
    policy(
      'tiers',
      1,
      times(20, (n) => rule(`tier${n}`, at(roles, n), at(roles, n + 1 + Math.floor(n / ROLES)), n)),
    ),
  );
  estate.parentPolicy(
    policy(
      'replication',
      2,
      times(20, (n) => rule(`sync${n}`, at(replicas, n), at(replicas, n + ROLES), n)),
    ),
  );
}
