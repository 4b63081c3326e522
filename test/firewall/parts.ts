import { expect } from 'vitest';
import { PRIVATE_RANGES } from '../../lib/config/schema.ts';
import { FirewallEngine } from '../../lib/firewall/engine.ts';
import { parseService } from '../../lib/firewall/selectors.ts';
import { confirms } from '../support/first-match.ts';

const named = (part, id, rest) => ({ part, id, name: id, origin: { type: part, key: id }, ...rest });

export const firewall = (rest = {}) => named('firewall', 'dfw', { kind: 'distributed', enabled: true, ...rest });
export const gateway = (id, rest = {}) => named('firewall', id, { kind: 'gateway', enabled: true, ...rest });
export const policy = (id, rest = {}) => named('policy', id, { appliesTo: 'any', ...rest });
export const vm = (id, ...addresses) => named('workload', id, { addresses });
export const group = (id, workloads, rest = {}) => named('group', id, { workloads, ...rest });
export const service = (id, text) => named('service', id, { traffic: parseService(text) });
export const exclusion = (id, rest = {}) => named('exclusion', id, { firewall: 'dfw', workloads: [id], ...rest });

/** `any`, or groups and addresses joined by commas, with `!` in front to negate them. */
export function ends(text) {
  if (text === 'any') return text;
  const items = text.replace('!', '').split(',');
  const isAddress = (item) => /^\d|:/.test(item);
  const negated = text.startsWith('!');
  return { groups: items.filter((item) => !isAddress(item)), addresses: items.filter(isAddress), negated };
}

/** `rule('ssh', 10, 'allow any db tcp/22')`. A service that is not spelled out is the id of one. */
export function rule(id, position, text, rest = {}) {
  const [action, sources, destinations, services] = text.split(' ');
  const traffic = parseService(services);
  return named('rule', id, {
    firewall: 'dfw',
    policy: 'main',
    order: [3, 1, position],
    action,
    enabled: true,
    logged: false,
    direction: 'both',
    sources: ends(sources),
    destinations: ends(destinations),
    services: services === 'any' ? 'any' : traffic ? { traffic } : { services: [services] },
    appliesTo: 'any',
    ...rest,
  });
}

export const defaultRule = (action, rest = {}) =>
  rule('default', 1, `${action} any any any`, { policy: 'last', order: [9, 1, 1], role: 'default', ...rest });

/** Two web servers that anyone may reach on 443, a database that they may reach on 5432, a spare VM, and a default deny. */
export const SHOP = [
  firewall(),
  policy('main'),
  policy('last', { builtIn: true }),
  vm('web-01', '10.0.1.11'),
  vm('web-02', '10.0.1.12'),
  vm('db-01', '10.0.3.11'),
  vm('spare', '10.0.9.11'),
  group('web', ['web-01', 'web-02']),
  group('db', ['db-01']),
  service('postgres', 'tcp/5432'),
  rule('https', 10, 'allow any web tcp/443'),
  rule('sql', 20, 'allow web db postgres'),
  defaultRule('deny'),
];

const isSame = (a, b) => a.part === b.part && a.id === b.id && a.firewall === b.firewall;

/** `model` with `parts` added, or in the places of those with their ids. */
export const amended = (model, ...parts) => [
  ...model.filter((old) => !parts.some((part) => isSame(old, part))),
  ...parts,
];
export const shop = (...parts) => amended(SHOP, ...parts);
export const lacking = (model, ...ids) => model.filter(({ id }) => !ids.includes(id));

export const engineFor = (model, options = {}) => new FirewallEngine(model, { internal: PRIVATE_RANGES, ...options });

export const patchBetween = (live, undone) => ({
  removed: live.filter((part) => !undone.includes(part)),
  added: undone.filter((part) => !live.includes(part)),
});

/** Such as `opened 203.0.113.7 > db-01 tcp/22 by temp`. "may" ends in a question mark. */
export function brief({ effect, from, to, service, rule, certain }) {
  const packet = `${from.name ?? from.ip} > ${to.name ?? to.ip} ${service}`;
  return `${effect} ${packet}${rule ? ` by ${rule}` : ''}${certain === false ? '?' : ''}`;
}

/** Runs a check, and checks each flow that it reports by direct evaluation. `managed` are the ids that state holds, and `undone` is the model without drift. */
export function outcomesOf(check, model, { managed = [], undone = model, ...options } = {}) {
  const outcomes = [
    ...check.run({
      firewall: engineFor(model, options),
      denyByDefaultFix: ({ name }) => `End ${name} with a deny.`,
      ownersOf: ({ key }) => (managed.includes(key) ? [{ address: key }] : []),
      withoutDrift: () => patchBetween(model, undone),
      hasAllStates: true,
    }),
  ];
  for (const flow of outcomes.flatMap(({ flows = [] }) => flows)) {
    expect(
      confirms(model, flow, { newcomers: check.id === 'deny-by-default' || check.id === 'ambiguous-order' }),
      brief(flow),
    ).toBe(true);
  }
  return outcomes;
}
