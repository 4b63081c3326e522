// Times a preview of 100 changes on 20,000 NSX-T resources against a check of the same estate. Arguments: resources, runs.
import { readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { planBetween, resourcesIn } from '../test/preview/plans.ts';
import { blueprintOf } from './estates/nsx-t.ts';
import { medianUsages } from './measure.ts';
import { inProject } from './project.ts';

const SIZE = Number(process.argv[2] ?? 20_000);
const RUNS = Number(process.argv[3] ?? 5);
const EACH_KIND = 25;

/** A quarter each: inserted rules, edited rules, widened groups, and deleted rules. */
function hundredChanges(before) {
  const after = structuredClone(before);
  const some = (type, isWanted = () => true) =>
    Object.entries(after).filter(([address, one]) => address.startsWith(`nsxt_policy_${type}.`) && isWanted(one));
  const policies = some('security_policy');
  for (let n = 0; n < EACH_KIND; n++) {
    const [, { rule }] = policies[n % policies.length];
    const ids = [...rule, {}].map(({ nsx_id = null, path = null, sequence_number = null }) => ({
      nsx_id,
      path,
      sequence_number,
    }));
    rule.splice(3, 0, { ...rule[n % 10], display_name: `new${n}`, services: ['/infra/services/SSH'] });
    for (const [index, block] of rule.entries()) Object.assign(block, ids[index]);
  }
  const rules = some('security_policy_rule', ({ action }) => action === 'ALLOW');
  for (const [, rule] of rules.slice(0, EACH_KIND)) rule.services = [...rule.services, '/infra/services/RDP'];
  for (const [address] of rules.slice(-EACH_KIND)) delete after[address];
  for (const [, { criteria }] of some('group', ({ id }) => id.includes('clients')).slice(0, EACH_KIND)) {
    criteria[0].ipaddress_expression[0].ip_addresses.push('198.51.100.0/24');
  }
  return after;
}

/** As Terraform writes it: every resource of the state four times over, and once more as configuration. */
function wholePlan(before, after) {
  const plan = planBetween(before, after);
  const valuesOf = (side) => ({
    root_module: {
      resources: plan.resource_changes.map(({ change, ...resource }) => ({
        ...resource,
        values: change[side],
        sensitive_values: change[`${side}_sensitive`],
      })),
    },
  });
  const expressionsOf = (values) =>
    Object.fromEntries(
      Object.entries(values ?? {}).flatMap(([name, value]) =>
        value?.length && !['id', 'path', 'nsx_id'].includes(name)
          ? [[name, value[0]?.constructor === Object ? value.map(expressionsOf) : { constant_value: value }]]
          : [],
      ),
    );
  const resources = plan.resource_changes.map(({ change, ...resource }) => ({
    ...resource,
    expressions: expressionsOf(change.after),
  }));
  const configuration = { provider_config: {}, root_module: { resources } };
  return { ...plan, planned_values: valuesOf('after'), prior_state: { values: valuesOf('before') }, configuration };
}

console.log('| The plan is of | Plan, MB | Check, CPU s | Preview, CPU s | Ratio |\n| --- | --- | --- | --- | --- |');
for (const stateCount of [20, 1]) {
  const estate = blueprintOf(SIZE, stateCount);
  const states = estate.states();
  const before = resourcesIn(states[0]);
  await inProject({ estate, states }, async ({ folder, run }) => {
    await writeFile(join(folder, 'plan.json'), JSON.stringify(wholePlan(before, hundredChanges(before))));
    const preview = () => run('preview', 'plan.json', '--output', 'json=preview.json');
    const [checked, previewed] = await medianUsages(RUNS, [() => run('check', '--output', 'json=check.json'), preview]);
    const { planned, problems } = JSON.parse(await readFile(join(folder, 'preview.json'), 'utf8'));
    const withFlows = planned.filter(({ flows }) => flows.length > 0);
    if (planned.length !== 100 || withFlows.length < 90 || problems.length > 0)
      throw new Error(`Not the preview that was meant: ${planned.length} ${withFlows.length}`);
    const megabytes = (await stat(join(folder, 'plan.json'))).size / 1e6;
    const figures = [megabytes, checked.cpu, previewed.cpu, previewed.cpu / checked.cpu].map((one) => one.toFixed(2));
    console.log(`| ${stateCount === 1 ? 'the only state' : `one state of ${stateCount}`} | ${figures.join(' | ')} |`);
  });
}
