import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { loadPlan } from '../../lib/run/preview-plan.ts';
import { folderWith } from '../support/check.ts';
import { stateOf } from '../support/resources.ts';
import { planBetween } from './plans.ts';

const PLAN = planBetween({}, { 'nsxt_policy_group.a': { display_name: 'marker' } });
const SAVED = zipSync({ tfstate: strToU8('{}'), tfplan: strToU8('marker') });

const load = async (content, options) => loadPlan(join(await folderWith({ plan: content }), 'plan'), options);

it.each([
  ['errored', { ...PLAN, errored: true }],
  ['cut off', JSON.stringify(PLAN).slice(0, -20)],
  ['is a state', stateOf({})],
  ['shows a state', { format_version: '1.0', values: {} }],
  ['format version', { ...PLAN, format_version: '2.0' }],
  ['saved plan that is cut off', SAVED.subarray(0, 60)],
  ['not a saved plan', zipSync({ readme: strToU8('marker') })],
])('a file is refused by name: %s', async (cause, content) => {
  const { message } = await load(content).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).not.toContain('marker');
});

it('a saved plan without its program says what is missing', async () => {
  await expect(load(SAVED, { terraform: './absent' })).rejects.toThrow(/no program \.\/absent.*--terraform/);
});

it("a plan that PowerShell saved reads as Terraform's own", async () => {
  const text = `\ufeff${JSON.stringify(PLAN, null, 2).replaceAll('\n', '\r\n')}`;
  expect(await load(Buffer.from(text, 'utf16le'))).toEqual(await load(PLAN));
});

it('a plan with many unchanged resources keeps each change, however it is laid out', async () => {
  const groups = Object.fromEntries(
    Array.from({ length: 30 }, (_, n) => [
      `nsxt_policy_group.g${n}`,
      { id: `${n}`, description: '"actions":["no-op"]}' },
    ]),
  );
  const plan = planBetween(groups, { ...groups, 'nsxt_policy_group.g29': { id: '29', actions: ['no-op'] } });
  for (const text of [JSON.stringify(plan), JSON.stringify(plan, null, 2)]) {
    expect(await load(text)).toMatchObject({
      changes: [{ address: 'nsxt_policy_group.g29' }],
      existing: { length: 10 },
    });
  }
});
