import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPlan } from '../../lib/state/plan.ts';
import { folderWith } from '../support/check.ts';
import { fixture, stateOf } from './support.ts';

const plan = async (content) => (await readPlan(join(await folderWith({ 'plan.json': content }), 'plan.json'))).plan;
const planOf = (...changes) => ({ format_version: '1.2', planned_values: {}, resource_changes: changes });
const change = (type, actions, rest = {}) => ({
  address: `${type}.${actions.join('_')}`,
  type,
  change: { actions, ...rest },
});

test('gives what is created or replaced on our platforms, and no values', async () => {
  const after = { display_name: 'web', password: 'marker-secret' };
  const actions = [['create'], ['delete', 'create'], ['create', 'delete'], ['update'], ['delete'], ['no-op'], ['read']];
  const changes = actions.map((each) => change('nsxt_policy_group', each, { after }));
  expect(await plan(planOf(...changes, change('aws_vpc', ['create'])))).toEqual(
    changes.slice(0, 3).map(({ address, type }) => ({ address, type, name: 'web' })),
  );
});

test.each([
  [{ name: 'web' }, {}, 'web'],
  [{ metadata: [{ name: 'web' }] }, { metadata: [{}] }, 'web'],
  [{ name: 'web' }, { name: true }, undefined],
  [{ metadata: [{ name: 'web' }] }, { metadata: true }, undefined],
  [{ name: 'web' }, true, undefined],
  [null, false, undefined],
])('the name in %j marked %j is %s', async (after, after_sensitive, name) => {
  const [create] = await plan(planOf(change('vsphere_folder', ['create'], { after, after_sensitive })));
  expect(create.name).toBe(name);
});

test.each([
  [{ metadata: [{ name: 'web', namespace: 'shop' }] }, {}, { namespace: 'shop' }],
  [{ manifest: { apiVersion: 'v1', kind: 'Secret', data: 'marker' } }, {}, { apiVersion: 'v1', kind: 'Secret' }],
  [{ vdc: null, vapp_name: 'shop' }, {}, { vapp_name: 'shop' }],
  [{ vapp_name: 'shop' }, { vapp_name: true }, undefined],
])('the place in %j marked %j is %j', async (after, after_sensitive, place) => {
  const [create] = await plan(planOf(change('vcd_vapp_vm', ['create'], { after, after_sensitive })));
  expect(create.place).toEqual(place);
});

test("follows provider aliases into modules, in Terraform's own plan saved as UTF-16", async () => {
  const text = fixture('plan-1.11.4.json')
    .replaceAll('terraform_data', 'vcd_org')
    .replaceAll('builtin/terraform', 'vmware/vcd');
  const creates = await plan(Buffer.from(`\ufeff${text}`, 'utf16le'));
  expect(Object.fromEntries(creates.map(({ address, provider }) => [address, provider]))).toEqual({
    'vcd_org.aliased["a].b"]': 'vcd.dr',
    'vcd_org.plain': 'vcd',
    'module.inherits.vcd_org.leaf[0]': 'vcd',
    'module.site["eu.west"].vcd_org.leaf[0]': 'vcd.dr',
  });
});

test('a plan with no changes creates nothing', async () => {
  expect(await plan({ format_version: '1.2', planned_values: {} })).toEqual([]);
});

test.each([
  ['is a binary plan', 'PK\x03\x04'],
  ['is a state', stateOf()],
  ['shows a state', { format_version: '1.0', values: {} }],
  ['is the log', '{"@level":"info"}\n{"@level":"info"}\n'],
  ['is an encrypted plan', { encrypted_data: 'AAAA' }],
  ['is not valid JSON', '{"variables": marker-secret'],
  ['is not valid JSON', 'Terraform will perform the following actions'],
  ['is not a Terraform plan', {}],
  ['is not a Terraform plan', planOf({ address: 'marker-secret' })],
  ['is a plan that failed', { ...planOf(), errored: true }],
])('a file that %s is refused, with what to run', async (cause, content) => {
  const { message } = await plan(content).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).toContain('terraform show -json');
  expect(message).not.toContain('marker');
});
