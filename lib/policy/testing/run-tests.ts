import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../collections.ts';
import type { Undecided, Violation } from '../../contract/check.ts';
import { DriftwallError } from '../../errors.ts';
import { flowText } from '../../findings/phrases.ts';
import type { CelCheck } from '../cel/check.ts';
import { type Entry, entriesOf } from '../entries.ts';
import { readPolicyFiles } from '../files.ts';
import { prove } from '../flows.ts';
import { nearest } from '../nearest.ts';
import type { Placement } from '../views/index.ts';
import { RULE_VIEW } from '../views/rule.ts';
import type { Scene } from '../views/view.ts';
import { type ExampleList, objectScene } from './example-objects.ts';
import { type Fault, firewallScene } from './examples.ts';
import type { PolicyTest } from './schema.ts';

export interface TestResult extends Pick<PolicyTest, 'policy' | 'name'> {
  /** "file:line" */
  source: string;
  /** How the outcome differs from what was expected. Empty when the test passed. */
  faults: string[];
}

interface Trial {
  scene: Scene;
  outcomes: (Violation | Undecided)[];
}

/** Runs every test in these files. It throws on a bad file, and when there is no test. */
export async function runPolicyTests(
  paths: readonly string[],
  folder: string,
): Promise<{ results: TestResult[]; untested: string[] }> {
  const files = await readPolicyFiles(paths, folder);
  const entries = new Map((await entriesOf(files)).map((entry) => [entry.id, entry]));
  const results = files.flatMap((file) =>
    file.value.tests.map((test, index): TestResult => {
      const { policy, name } = test;
      const fault: Fault = (path, message) => file.fault(['tests', index, ...path], message);
      const entry = entries.get(policy);
      if (!entry)
        throw fault(['policy'], `no check or flow has the id ${policy}. ${nearest(policy, [...entries.keys()])}`);
      const source = `${file.name}:${file.lineOf(['tests', index])}`;
      return { policy, name, source, faults: faultsOf(test, trialOf(entry, test, fault)) };
    }),
  );
  if (results.length === 0) {
    throw new DriftwallError('There are no tests. Name a policy file that has a "tests" list, or add one.');
  }
  return { results, untested: [...entries.keys()].filter((id) => !results.some(({ policy }) => policy === id)) };
}

function trialOf({ id, check, flow }: Entry, test: PolicyTest, fault: Fault): Trial {
  if (check && check.entry.on !== RULE_VIEW.name) return objectTrial(check, test, fault);
  if (!test.firewall) throw fault(['objects'], `${id} is about firewall rules. Give "firewall" in place of this.`);
  if (check && test.firewall.rules.length === 0 && !test.firewall.default)
    throw fault(['firewall'], 'give at least one rule');
  const scene = firewallScene(test.firewall, (path, message) => fault(['firewall', ...path], message));
  return { scene, outcomes: [...(check ? check.run(RULE_VIEW, scene) : prove(flow, scene.firewall))] };
}

function objectTrial(check: CelCheck, { objects, related }: PolicyTest, fault: Fault): Trial {
  const { id, on } = check.entry;
  if (!objects?.length) throw fault([], `${id} is about objects of type ${on}. Give at least one under "objects".`);
  // Platforms share some type names, and the example's fields tell them apart.
  const given = objects.flatMap(Object.keys);
  const fitting = check.placements.find(({ view }) => given.every((name) => view.fields.has(name)));
  const { view, platform } = fitting ?? (check.placements[0] as Placement);
  const listOf = (name: string, members: ExampleList['objects'], path: ExampleList['path']): ExampleList => {
    const type = platform.objectTypes.find((each) => each.name === name);
    if (type) return { type, objects: members, path };
    const known = platform.objectTypes.map((each) => each.name);
    throw fault(path, `unknown type. ${nearest(name, known)}`);
  };
  const lists = Object.entries(related).map(([name, members]) => listOf(name, members, ['related', name]));
  const scene = objectScene([listOf(on, objects, ['objects']), ...lists], platform.objectTypes, fault);
  return { scene, outcomes: [...check.run(view, scene)] };
}

function faultsOf({ expect, findings }: PolicyTest, { scene, outcomes }: Trial): string[] {
  const problems = outcomes.flatMap((outcome) => ('problem' in outcome ? outcome.problem : []));
  if (problems.length > 0) return problems;
  const violations = outcomes.flatMap((outcome) => ('problem' in outcome ? [] : outcome));
  const found = violations.map(({ title, flows = [] }) => `- ${[title, ...flows.map(flowText)].join('. Such as ')}`);
  if (expect === 'pass') return found.length > 0 ? ['Expected a pass, and found:', ...found] : [];
  if (found.length === 0) return ['Expected a failure, and found nothing.'];
  const names = violations.flatMap(({ subject }) => (subject && scene.estate.at(subject)?.name) ?? []);
  if (!findings || isDeepStrictEqual(unique(names).sort(), unique(findings).sort())) return [];
  return [`Expected findings on ${findings.join(', ')} alone, and found:`, ...found];
}
