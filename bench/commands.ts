// Times each command and format at 2,000 and 20,000 resources, with history. Arguments choose commands by a word.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { FORMATS } from '../lib/report/formats/index.ts';
import { blueprintOf } from './estates/nsx-t.ts';
import type { Usage } from './measure.ts';
import { inProject } from './project.ts';

const words = process.argv.slice(2);
const isWanted = (name: string): boolean => words.length === 0 || words.some((word) => name.includes(word));

/** One rule in twenty is hand-made, and one in twenty has drifted. */
async function measure(size: number): Promise<Map<string, Usage>> {
  const estate = blueprintOf(size, 5);
  const isRule = ({ type }): boolean => type === 'nsxt_policy_security_policy_rule';
  const states = estate.states().map((state) => ({
    ...state,
    resources: state.resources.filter((resource, index) => !isRule(resource) || index % 20 > 0),
  }));
  const rules = [...estate.manager.objects.values()].filter(({ id }) => /-sync\d+$/.test(`${id}`));
  const widen = (step: number): void => {
    for (const [index, rule] of rules.entries()) if (index % 8 === step) rule.services = ['/infra/services/SSH'];
  };
  widen(0);
  const teams = [0, 1, 2, 3, 4].map((index) => ({ name: `t${index}`, states: [`${index}.tfstate`] }));
  const config = { reports: 'reports', waivers: 'waivers.yaml', teams };

  return inProject({ estate, states, config, files: { 'waivers.yaml': { waivers: [] } } }, async ({ folder, run }) => {
    const usages = new Map<string, Usage>();
    const time = async (command: string): Promise<void> => {
      if (isWanted(command)) usages.set(command, await run(...command.split(' ')));
    };
    await run('check');
    const first = JSON.parse(await readFile(join(folder, 'reports/latest.json'), 'utf8')).run.id;
    widen(1);
    await run('check');
    for (const format of FORMATS) await time(`check --format ${format}`);
    for (const command of ['check --state 0.tfstate', 'check --team t0', 'runs']) await time(command);
    if (isWanted('diff')) usages.set('diff', await run('diff', '--since', first));
    const question = '--from outside --to vm:app1-vm1 --service tcp/22';
    for (const command of [
      `reach ${question}`,
      `reach ${question} --run latest`,
      'reach --list --to vm:app1-vm1',
      'reach --list --from outside',
    ])
      await time(command);
    await time('baseline --include-critical');
    if (isWanted('baseline')) usages.set('check, with that baseline', await run('check'));
    return usages;
  });
}

const [small, large] = [await measure(2000), await measure(20_000)];
console.log('| Command | CPU at 2,000, s | At 20,000 | Growth | Peak, MB |\n| --- | --- | --- | --- | --- |');
for (const [command, { cpu, megabytes }] of large) {
  const before = small.get(command).cpu;
  console.log(
    `| \`${command}\` | ${before.toFixed(2)} | ${cpu.toFixed(2)} | ${(cpu / before).toFixed(1)} | ${megabytes.toFixed(0)} |`,
  );
}
