import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { configSchema } from '../../lib/config/schema.ts';
import { simulateNsx } from '../../lib/demo/nsx-simulator.ts';
import { isRecord } from '../../lib/json.ts';
import { runPolicyTests } from '../../lib/policy/testing/run-tests.ts';
import { objectView } from '../../lib/policy/views/object.ts';
import { kindOf } from '../../lib/policy/views/shape.ts';
import { readTarget } from '../../lib/run/read-target.ts';
import { realWorld } from '../../lib/run/world.ts';
import { parseState } from '../../lib/state/formats/parse-state.ts';
import { checkFolder, folderWith, serving, targetFor } from '../support/check.ts';
import { SCENARIOS } from '../support/scenarios.ts';
import { checkNsx, foundBy, load, shop } from './support.ts';

const SHARED = '/infra/domains/default/security-policies/shared';
const loading = (on, require, kind = 'nsx-t') =>
  load({ 'p.yaml': stringify({ checks: [{ id: 'mine', on, require }] }) }, { kinds: [kind] });

describe('a comparison that no live object can meet', () => {
  test.each([
    ['virtual-machine', '!("env|dev" in vm.tag)', 'Write vm.tag.exists(t, t.scope == "env" && t.tag == "dev").'],
    ['virtual-machine', 'vm.tag.all(t, t != "dev")', 'Write vm.tag.exists(t, t.tag == "dev").'],
    ['virtual-machine', 'vm.tag == ["env|dev"]', 'an item of tag is a map, and never equals text'],
    ['virtual-machine', 'vm.tag[0].tag != 1', 'tag is text, and never equals a number. Write "1".'],
    ['firewall-rule', '!("ANY" in rule.sources)', 'an item of sources is never "ANY". Write "any".'],
    ['firewall-rule', 'rule.services != ["Any"]', 'Write "any".'],
    ['firewall-rule', 'rule.applied_to.all(each, !(each in ["db", "ANY"]))', 'Write "any".'],
    ['firewall-rule', '"/infra/domains/default/groups/db" in rule.destinations', 'names alone, such as "db"'],
    ['firewall-rule', '"group:db" in rule.destinations', 'names alone, such as "db"'],
    ['firewall-rule', '"env:dev" in rule.tags', '"env|dev"'],
    ['firewall-rule', '{"scope": "env", "tag": "dev"} in rule.tags', 'is text, and never equals a map'],
    ['firewall-rule', 'rule.category != "emergency"', 'Write "Emergency".'],
    ['security-policy', '!("any" in policy.scope)', 'Write "ANY".'],
    ['segment', 'segment.admin_state == "up"', 'Write "UP".'],
    ['service', 'service.l4_port_set_entry.all(e, e.protocol != "udp")', 'Write "UDP".'],
    ['service', 'service.l4_port_set_entry.all(e, !(23 in e.destination_ports))', 'Write "23".'],
    ['segment', 'lookUp("virtual-machine", segment.id).tag.all(t, t != "a|b")', 't.scope == "a"'],
    [
      'virtual-machine',
      '!("production" in vm.tags)',
      'vm.tags.exists(id, lookUp("tag", id).name == "production")',
      'vsphere',
    ],
    ['namespace', 'object.labels.tier != 1', 'Write "1".', 'kubernetes'],
  ])('on %s is refused: %s', async (on, require, cure, kind) => {
    await expect(loading(on, require, kind)).rejects.toThrow(cure);
  });

  test.each([
    ['virtual-machine', 'vm.tag.exists(t, t.scope == "env") && {"scope": "env", "tag": "dev"} in vm.tag'],
    ['firewall-rule', '"any" in rule.sources || "Anything" in rule.sources || rule.sources == []'],
    ['firewall-rule', 'rule.sources.all(s, ["ANY"].all(s, s == "ANY"))'],
    ['security-policy', '"ANY" in policy.scope || "/infra/domains/default/groups/db" in policy.scope'],
  ])('on %s is not seen in %s', async (on, require) => {
    expect((await loading(on, require)).entries).toHaveLength(1);
  });

  /** Where a live value is one that its shape says cannot be. */
  function surprises(value, shape, at) {
    if (shape.sample === null || value === null || value === undefined) return [];
    if (kindOf(value) !== kindOf(shape.sample)) return [`${at} is ${kindOf(value)}`];
    if (Array.isArray(value)) return value.flatMap((item) => surprises(item, shape.item(), `${at}[]`));
    if (isRecord(value))
      return Object.entries(value).flatMap(([key, item]) => surprises(item, shape.key(key), `${at}.${key}`));
    return shape.cureFor?.(value) ? [`${at} is ${value}`] : [];
  }

  test.each(SCENARIOS)('is none that an object on $kind meets', async ({ kind, credentials, state, target, start }) => {
    const { url } = await serving(start(true).simulator);
    const config = configSchema.parse({ targets: [targetFor(kind, url, credentials, target)] });
    const { instances } = await parseState(Buffer.from(JSON.stringify(state)), 'a.tfstate', { keep: () => true });
    const { platform, estate } = await readTarget({ config, ...realWorld(credentials) }, config.targets[0], instances);
    const values = platform.objectTypes.flatMap((type) => {
      const { fields } = objectView(type);
      const own = Object.keys(type.fields).map((name) => [name, fields.get(name)]);
      return estate
        .all(type)
        .flatMap(({ form }) => own.map(([name, shape]) => [form[name], shape, `${type.name}.${name}`]));
    });
    expect(values.length).toBeGreaterThan(20);
    expect(values.flatMap((each) => surprises(...each))).toEqual([]);
  });
});

test.each([
  [
    'virtual-machine',
    '!vm.tag.exists(t, t.scope == "env" && t.tag == "dev")',
    { objects: [{ name: 'a', tag: ['env|dev'] }] },
  ],
  ['segment', 'segment.admin_state != "DOWN"', { objects: [{ name: 'a', admin_state: 'down' }] }],
  [
    'service',
    'service.l4_port_set_entry.all(e, e.protocol != "TCP" || !("23" in e.destination_ports + e.source_ports))',
    { objects: [{ name: 'a', l4_port_set_entry: [{ protocol: 'tcp', destination_ports: [23] }] }] },
  ],
  [
    'firewall-rule',
    '!("env|dev" in rule.tags)',
    { firewall: { rules: [{ name: 'a', action: 'allow', tags: 'env|dev' }] } },
  ],
])("a test's %s has the shape of a live one", async (on, require, example) => {
  const file = {
    checks: [{ id: 'mine', on, require }],
    tests: [{ name: 'it', policy: 'mine', ...example, expect: 'fail' }],
  };
  const { results } = await runPolicyTests(['p.yaml'], await folderWith({ 'p.yaml': stringify(file) }));
  expect(results).toMatchObject([{ faults: [] }]);
});

test("checks read a rule's notes, tags and category, and a ticket in the notes is a reason", async () => {
  const estate = shop();
  Object.assign(estate.manager.objects.get(`${SHARED}/rules/temp-rdp`), {
    notes: 'CHG-7',
    tags: [{ scope: 'owner', tag: 'it' }],
  });
  const { category } = estate.manager.objects.get(SHARED);
  const require = `!(rule.notes == "CHG-7" && "owner|it" in rule.tags && rule.category == "${category}")`;
  const policy = { checks: [{ id: 'mine', on: 'firewall-rule', require }] };
  const report = await checkNsx({ estates: { nsx: estate }, policy, config: { packs: ['pci-dss'] } });
  expect(foundBy('mine', report)).toEqual(['temp-rdp']);
  expect(foundBy('unjustified-rule', report)).not.toContain('temp-rdp');
  expect(report.findings.find(({ check }) => check === 'unjustified-rule').detail).toBe(
    'Each rule that allows traffic must say why, in its description or its notes.',
  );
});

test.each(['', '# Moved\r\n', 'checks: []\n', 'tests: [{ name: it, policy: mine, firewall: {}, expect: pass }]'])(
  'a policy file emptied to %j is a problem, and resolves nothing',
  async (emptied) => {
    const estate = shop();
    const { credentials } = estate.manager;
    const { url } = await serving(simulateNsx(estate.manager).simulator);
    const folder = await folderWith({
      'driftwall.yaml': stringify({
        targets: [targetFor('nsx-t', url, credentials)],
        policies: 'p.yaml',
        reports: './r',
      }),
      'p.yaml': stringify({ checks: [{ id: 'mine', on: 'firewall-rule', require: 'rule.logged' }] }),
      'a.tfstate': estate.states()[0],
    });
    expect(foundBy('mine', (await checkFolder(folder, credentials)).report)).not.toEqual([]);
    await writeFile(join(folder, 'p.yaml'), emptied);
    expect((await checkFolder(folder, credentials)).report).toMatchObject({
      status: 'incomplete',
      problems: [{ message: expect.stringContaining('p.yaml holds no check or flow') }],
      resolved: [],
    });
  },
);
