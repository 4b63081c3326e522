import { expect, it } from 'vitest';
import { filledFrom, trialsFor } from '../../lib/preview/second-plan.ts';
import { platformsOf } from '../../lib/run/preview-plan.ts';
import { planOf } from '../../lib/state/plan-changes.ts';
import { seededState } from '../../lib/state/plan-state.ts';
import { HOLES } from '../../lib/state/plan-values.ts';
import { planBetween, UNKNOWN } from './plans.ts';
import { COMPUTED, DOMAIN, SHOP } from './shop.ts';

const GROUPS = ['nsxt_policy_group.a', 'nsxt_policy_group.b'];

function firstPlan(rule, group = {}) {
  const groups = Object.fromEntries(
    GROUPS.map((address) => [address, { ...COMPUTED, display_name: address, ...group }]),
  );
  return planBetween({ [SHOP]: { rule: [] } }, { ...groups, [SHOP]: { rule } });
}

/** The policy's rules, once `evaluate` has played Terraform in each trial, given the new groups' paths. */
async function rulesAfter(first, evaluate) {
  const plan = planOf(first);
  const answers = trialsFor(plan, await platformsOf(plan.changes)).map(({ seeds, restore }) => {
    const rule = evaluate(seeds.map(({ attributes }) => attributes.path));
    return { restore, second: planBetween({}, { [SHOP]: { rule } }) };
  });
  return filledFrom(plan, answers).changes.find(({ address }) => address === SHOP).after.rule;
}

it('a set is filled, however its members sort', async () => {
  const rules = await rulesAfter(firstPlan([{ source_groups: UNKNOWN }]), (paths) => [
    { source_groups: paths.toSorted() },
  ]);
  expect(rules).toEqual([{ source_groups: [`${DOMAIN}/groups/planned-2`, `${DOMAIN}/groups/planned-3`] }]);
});

it('rules whose order follows from random ids stay unknown', async () => {
  const rules = await rulesAfter(firstPlan(UNKNOWN), (paths) =>
    paths.toSorted().map((path) => ({ source_groups: [path] })),
  );
  expect(rules).toBe(HOLES.unknown);
});

it('nothing is taken from a checkout that has changed since the plan', async () => {
  const first = firstPlan([{ display_name: 'ssh', source_groups: UNKNOWN }]);
  const rules = await rulesAfter(first, (source_groups) => [{ display_name: 'other', source_groups }]);
  expect(rules).toMatchObject([{ source_groups: HOLES.unknown }]);
});

it('a value that the seeds left empty is no answer', async () => {
  const rules = await rulesAfter(firstPlan([{ source_groups: UNKNOWN }]), ([path]) => [
    { source_groups: [path, null] },
  ]);
  expect(rules).toEqual([{ source_groups: HOLES.unknown }]);
});

it('one trial is enough where the author chose the ids, and its seeds stay pending', async () => {
  const first = firstPlan([], { nsx_id: 'ops' });
  const plan = planOf(first);
  const [{ seeds }, ...others] = trialsFor(plan, await platformsOf(plan.changes));
  const { resources } = JSON.parse(seededState('{"version":4,"resources":[]}', seeds, first));
  expect(others).toEqual([]);
  expect(resources[0]).toMatchObject({
    name: 'a',
    instances: [{ attributes: { id: 'ops', path: `${DOMAIN}/groups/ops`, display_name: '(planned)', revision: null } }],
  });
});
