import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { loadConfig } from '../../lib/config/load.ts';
import { Blueprint } from '../../lib/demo/nsx-blueprint.ts';
import { simulateNsx } from '../../lib/demo/nsx-simulator.ts';
import { liveFirewall } from '../../lib/run/firewall-to-ask.ts';
import { loadPlan } from '../../lib/run/preview-plan.ts';
import { realWorld } from '../../lib/run/world.ts';
import { folderWith, serving, targetFor } from '../support/check.ts';
import { decidersOf, endOf, serviceOf, verdictOf } from '../support/first-match.ts';
import { planBetween, resourcesIn, UNKNOWN } from './plans.ts';
import { previewFolder } from './support.ts';

const VMS = ['10.0.1.11', '10.0.1.12', '10.0.3.11'];
const RANGES = ['10.0.1.0/24', '10.0.3.0/24', '10.9.0.0/24', '203.0.113.0/24'];
const ENDS = [...VMS, '10.9.0.1', '203.0.113.7'];
const SERVICES = ['tcp/22', 'tcp/443', 'tcp/3389', 'tcp/9'];
const [ROLES, GROUPS] = [
  ['a', 'b'],
  ['g0', 'g1', 'g2'],
];

const groupPath = (name) => `/infra/domains/default/groups/${name}`;
const side = fc.option(fc.subarray(GROUPS.map(groupPath), { minLength: 1, maxLength: 2 }), { nil: undefined, freq: 3 });
const rule = fc.record({
  action: fc.constantFrom('ALLOW', 'ALLOW', 'DROP'),
  from: side,
  to: side,
  services: fc.option(
    fc.subarray(
      ['SSH', 'HTTPS', 'RDP'].map((name) => `/infra/services/${name}`),
      { minLength: 1 },
    ),
    { nil: undefined },
  ),
});
const members = fc.oneof(fc.constantFrom(...ROLES), fc.subarray(RANGES, { minLength: 1, maxLength: 2 }));
const design = fc.record({
  roles: fc.tuple(...VMS.map(() => fc.constantFrom(...ROLES))),
  groups: fc.tuple(...GROUPS.map(() => members)),
  policies: fc.tuple(
    ...[10, 20].map((sequence) =>
      fc.record({ sequence: fc.constant(sequence), rules: fc.array(rule, { minLength: 1, maxLength: 3 }) }),
    ),
  ),
});

/** Each alters a design in place. `at` is any number, to be taken modulo what it picks from. */
const EDITS = {
  insert: ({ policies }, { at, rule, name }) => policies[at % 2].rules.splice(at % 3, 0, { ...rule, name }),
  remove: ({ policies }, { at }) => policies[at % 2].rules.splice(at % 3, 1),
  rewrite: ({ policies }, { at, rule }) => Object.assign(policies[at % 2].rules[0] ?? {}, rule),
  reverse: ({ policies }, { at }) => policies[at % 2].rules.reverse(),
  reorder: ({ policies }) => Object.assign(policies[0], { sequence: 30 }),
  destroy: ({ policies }, { at }) => Object.assign(policies[at % 2], { isGone: true }),
  regroup: ({ groups }, { at, members }) => groups.splice(at % 3, 1, members),
  retag: ({ roles }, { at }) => roles.splice(at % 3, 1, ROLES[at % 2]),
};
const edit = fc.record({ kind: fc.constantFrom(...Object.keys(EDITS)), at: fc.nat(5), rule, members });

function built({ roles, groups, policies }) {
  const estate = new Blueprint();
  estate.denyByDefault();
  for (const [index, address] of VMS.entries()) estate.vm(`vm${index}`, address, `role|${roles[index]}`);
  for (const [index, one] of groups.entries()) {
    if (Array.isArray(one)) estate.addressGroup(GROUPS[index], ...one);
    else estate.tagGroup(GROUPS[index], `role|${one}`);
  }
  for (const [index, { isGone, ...policy }] of policies.entries()) {
    if (!isGone) estate.policy({ name: `p${index}`, category: 'Application', ...policy });
  }
  return estate;
}

/** As Terraform plans it: a block keeps the id and number of its position. With `hidden`, that field is unknown in new rules. */
function planFor(before, after, hidden) {
  const [was, is] = [before, after].map((estate) => resourcesIn(estate.states()[0]));
  for (const [address, { rule = [] }] of Object.entries(is)) {
    for (const [index, block] of rule.entries()) {
      const { nsx_id = null, path = null, sequence_number = null } = was[address].rule[index] ?? {};
      Object.assign(
        block,
        { nsx_id, path, sequence_number },
        hidden && block.display_name.startsWith('new') && { [hidden]: UNKNOWN },
      );
    }
  }
  return planBetween(was, is);
}

function outcomeOf(model, from, to, service) {
  const firewall = model.find(({ part }) => part === 'firewall');
  const packet = {
    from: endOf(model, from),
    to: endOf(model, to),
    family: from.ip?.includes(':') ? 6 : 4,
    ...serviceOf(service),
  };
  const rules = decidersOf(model, firewall, packet).flat();
  return { verdict: verdictOf(model, firewall, packet), rules: rules.flatMap((one) => one?.name ?? []) };
}

it('what a preview calls certain comes true, and nothing opens that it did not show', {
  timeout: 120_000,
}, async () => {
  let simulator;
  const { url } = await serving((request) => simulator(request));
  const { credentials } = new Blueprint().manager;
  const seen = { certain: 0, may: 0, opened: 0 };
  const hiddenField = fc.constantFrom(undefined, undefined, 'source_groups', 'services', 'action');

  const property = fc.asyncProperty(
    design,
    fc.array(edit, { minLength: 1, maxLength: 3 }),
    hiddenField,
    async (start, edits, hidden) => {
      const named = structuredClone(start);
      for (const [at, { rules }] of named.policies.entries())
        for (const [index, one] of rules.entries()) one.name = `r${at}${index}`;
      const changed = structuredClone(named);
      for (const [index, one] of edits.entries()) EDITS[one.kind](changed, { ...one, name: `new${index}` });
      const [before, after] = [built(named), built(changed)];
      const folder = await folderWith({
        'driftwall.yaml': stringify({ targets: [targetFor('nsx-t', url, credentials)] }),
        'main.tfstate': before.states()[0],
        'plan.json': planFor(before, after, hidden),
      });
      const config = await loadConfig(join(folder, 'driftwall.yaml'));
      const read = async () => (await liveFirewall({ config, ...realWorld(credentials) }, config.targets[0])).model;

      simulator = simulateNsx(before.manager).simulator;
      const report = await previewFolder(folder, credentials, await loadPlan(join(folder, 'plan.json')));
      const models = [await read()];
      simulator = simulateNsx(after.manager).simulator;
      models.push(await read());

      expect(report.problems).toEqual([]);
      const outcomes = (from, to, service) => models.map((model) => outcomeOf(model, from, to, service));
      const flows = report.planned.flatMap((change) => change.flows);
      for (const { effect, from, to, service, certain } of flows) {
        seen[certain === false ? 'may' : 'certain']++;
        const verdicts = outcomes(from, to, service).map(({ verdict }) => verdict);
        if (certain !== false) expect(verdicts).toEqual(effect === 'opened' ? ['deny', 'allow'] : ['allow', 'deny']);
      }
      if (!hidden) expect(flows.filter(({ certain }) => certain === false)).toEqual([]);

      // Flows are examples. So each packet that opened must share a rule, before or after, with one that was shown.
      const opened = flows.filter(({ effect }) => effect === 'opened');
      const shown = new Set(
        opened.flatMap(({ from, to, service, ruleName }) => [
          ruleName,
          ...outcomes(from, to, service).flatMap(({ rules }) => rules),
        ]),
      );
      shown.delete('default-layer3-rule');
      for (const [from, to] of ENDS.flatMap((one) => ENDS.map((other) => [one, other])).filter(
        ([one, other]) => one !== other,
      )) {
        for (const service of SERVICES) {
          const [was, is] = outcomes({ ip: from }, { ip: to }, service);
          if (was.verdict !== 'deny' || is.verdict !== 'allow') continue;
          seen.opened++;
          expect(
            [...was.rules, ...is.rules].some((name) => shown.has(name)),
            `${from} > ${to} ${service}`,
          ).toBe(true);
        }
      }
    },
  );
  await fc.assert(property, { seed: 15, numRuns: Number(process.env.PREVIEW_RUNS ?? 50) });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(0);
});
