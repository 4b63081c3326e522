import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ADDRESSES, allows, estates, managerOf, SERVICES } from '../platforms/nsx-t/random-manager.ts';
import { nightly, open } from './nightly-nsx.ts';

const PACKETS = ADDRESSES.flatMap((from) =>
  ADDRESSES.flatMap((to) => (from === to ? [] : SERVICES.map((service) => [from, to, service]))),
);

/** The resource that applying a configuration would have recorded for an object, where the provider has one. */
function resourceFor({ resource_type, path, id, is_default, service_entries = [], ...fields }, index) {
  const named = (list) => list.filter((item) => item !== 'ANY');
  const declared = (type, attributes) => ({
    mode: 'managed',
    type: `nsxt_policy_${type}`,
    name: `r${index}`,
    provider: 'provider.nsxt',
    instances: [{ attributes: { id, path, ...attributes } }],
  });
  if (is_default) return [];
  if (resource_type === 'Rule' && service_entries.length === 0) {
    const lists = ['source_groups', 'destination_groups', 'services', 'scope'].map((name) => [
      name,
      named(fields[name]),
    ]);
    return declared('security_policy_rule', {
      ...fields,
      ...Object.fromEntries(lists),
      ip_version: fields.ip_protocol,
    });
  }
  if (resource_type === 'SecurityPolicy' && fields.connectivity_preference === 'NONE' && !fields.target_type) {
    return declared('parent_security_policy', {
      category: fields.category ?? '',
      sequence_number: fields.sequence_number,
      scope: named(fields.scope),
    });
  }
  if (resource_type === 'Service') {
    const [{ l4_protocol: protocol, destination_ports }] = service_entries;
    return declared('service', { l4_port_set_entry: [{ protocol, destination_ports }] });
  }
  const ip_addresses = fields.expression?.[0].ip_addresses;
  return ip_addresses ? declared('group', { criteria: [{ ipaddress_expression: [{ ip_addresses }] }] }) : [];
}

/** Each way to edit `manager` by hand, given another random one to take values from. */
function editsOf(manager, donor) {
  const objects = [...manager.objects.values()];
  const editing = (path, fields) => (copy) => Object.assign(copy.objects.get(path), fields);
  const fromDonor = objects.flatMap((object) =>
    Object.entries(donor.objects.get(object.path) ?? {})
      .filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(object[name]))
      // NSX refuses a jump outside Environment, a default of a policy without a scope, and the negation of "any".
      .filter(
        ([name, value]) => value !== 'JUMP_TO_APPLICATION' && !/category|connectivity|excluded|target_type/.test(name),
      )
      .filter(([name]) => !object[name.replace(/_groups$/, 's_excluded')] || !name.endsWith('_groups'))
      .filter(([name]) => name !== 'scope' || !/LIST/.test(object.connectivity_preference))
      .map(([name, value]) => editing(object.path, { [name]: name === 'sequence_number' ? value + 0.5 : value })),
  );
  const deletions = objects
    .filter(({ resource_type, is_default }) => /Rule|Policy$/.test(resource_type) && !is_default)
    .map(({ path }) => (copy) => {
      for (const key of copy.objects.keys()) if (key === path || key.startsWith(`${path}/`)) copy.objects.delete(key);
    });
  const additions = [...donor.objects.values()]
    .filter(
      ({ resource_type, path, action }) =>
        resource_type === 'Rule' && action === 'ALLOW' && manager.objects.has(path.replace(/\/rules.*/, '')),
    )
    .filter(({ is_default }) => !is_default)
    .map(
      (rule) => (copy) =>
        copy.objects.set(`${rule.path}x`, { ...rule, id: `${rule.id}x`, path: `${rule.path}x`, sequence_number: -0.5 }),
    );
  const ofVms = manager.vms.flatMap((_, index) => [
    (copy) => Object.assign(copy.vms[index], { tags: donor.vms[index].tags }),
    (copy) => Object.assign(copy.vms[index], { display_name: 'web-db-a' }),
  ]);
  return [...fromDonor, ...deletions, ...additions, ...ofVms];
}

/** Whole numbers with room between them, since two that are equal have no defined order. */
function spaced(manager) {
  const copy = structuredClone(manager);
  for (const object of copy.objects.values())
    if ('sequence_number' in object) object.sequence_number = object.sequence_number * 2 + 2;
  return copy;
}

test('any edit by hand that lets a packet through is news, with such a packet, whoever owns the object', async () => {
  const seen = { opening: 0 };
  const property = fc.asyncProperty(estates, estates, fc.nat(), fc.nat(), async (first, second, owned, choice) => {
    const unspaced = managerOf(first);
    const before = { ...spaced(unspaced), pageSize: 1000 };
    const edited = editsOf(unspaced, managerOf(second)).map((edit) => {
      const copy = structuredClone(unspaced);
      edit(copy);
      return { ...spaced(copy), pageSize: 1000 };
    });
    const denied = PACKETS.filter((packet) => !allows(before, ...packet));
    const after = [...edited.slice(choice % edited.length), ...edited].find((one) =>
      denied.some((packet) => allows(one, ...packet)),
    );
    fc.pre(after !== undefined);

    const resources = [...before.objects.values()].flatMap((object, index) =>
      (owned >> (index % 31)) & 1 ? resourceFor(object, index) : [],
    );
    const estate = { manager: before, states: () => [{ version: 4, serial: 1, lineage: 'x', resources }] };
    const world = await nightly(estate);
    await world.baseline();
    if (choice % 4 === 0) await world.check();
    const quiet = await world.check();
    expect([quiet.status, quiet.problems, quiet.resolved]).toEqual(['clean', [], []]);

    estate.manager = after;
    const report = await world.check();
    expect(report.status).toBe('findings');
    const shown = open(report).flatMap(({ flows = [] }) => flows.filter(({ effect }) => effect === 'opened'));
    const isNewlyAllowed = ({ from, to, service }) =>
      allows(after, from.ip, to.ip, service) && !allows(before, from.ip, to.ip, service);
    expect(shown.filter(isNewlyAllowed)).not.toEqual([]);
    seen.opening++;
  });
  await fc.assert(property, { seed: 13, numRuns: 25, endOnFailure: true });
  expect(seen.opening).toBeGreaterThan(20);
});
