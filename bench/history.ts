// Times what history adds to a check of an unchanged estate of 20,000 NSX-T resources.
import { blueprintOf } from './estates/nsx-t.ts';
import { medianUsages } from './measure.ts';
import { inProject } from './project.ts';

const RUNS = 5;
const estate = blueprintOf(20_000, 5);

await inProject({ estate }, (plain) =>
  inProject({ estate, config: { reports: 'reports' } }, async (stored) => {
    await stored.run('check');
    const [without, withHistory] = await medianUsages(RUNS, [() => plain.run('check'), () => stored.run('check')]);
    const added = Math.round((withHistory.cpu / without.cpu - 1) * 100);
    console.log(
      `${without.cpu.toFixed(2)} s of CPU without history, ${withHistory.cpu.toFixed(2)} s with: ${added}% more`,
    );
  }),
);
