import { expect, it } from 'vitest';
import { render } from '../../lib/report/formats/index.ts';
import { change, finding, flow, reportWith, WAIVED } from './samples.ts';

const opened = (fields) => flow('outside', 'db', 'tcp/5432', { ruleName: 'api-to-db', ...fields });
const planning = (...flows) => ({ planned: [change({ severity: flows.length > 0 ? 'high' : 'info', flows })] });
const breaking = (fields) => ({
  findings: [finding({ kind: 'policy', check: 'only-api-and-jump-reach-db', ...fields })],
});
const shown = (format, fields) => render(format, { report: reportWith(fields), rules: [] });

const OPENS = 'outside → db-01 on tcp/5432, by rule api-to-db';

it.each([
  [{ ...planning(opened()), ...breaking() }, `Opens ${OPENS}. Closes nothing. **Breaks only-api-and-jump-reach-db.**`],
  [{ ...planning(opened()), ...breaking({ waived: WAIVED }) }, `Opens ${OPENS}. Closes nothing.`],
  [{ planned: [] }, 'Opens nothing. Closes nothing.'],
  [
    { planned: [change({ severity: 'critical', title: 'SpoofGuard goes off' })] },
    'SpoofGuard goes off. Closes nothing.',
  ],
  [
    planning(opened({ from: { name: 'web-01' }, between: { from: 'web', to: 'db' } }), opened()),
    'Opens outside and web-01 → db-01 on tcp/5432, by rule api-to-db. Closes nothing.',
  ],
  [planning(opened({ effect: 'closed' })), `Opens nothing. Closes ${OPENS}.`],
  [planning(opened({ effect: 'closed', certain: false })), `May close ${OPENS}.`],
  [
    {
      ...planning(opened({ certain: false })),
      ...breaking({ flows: [opened({ effect: 'allowed', certain: false })] }),
    },
    `May open ${OPENS}. Closes nothing. **May break only-api-and-jump-reach-db.**`,
  ],
  [
    planning(...['a', 'b', 'c'].map((to) => flow('web', to, 'tcp/1')), opened()),
    `Opens ${OPENS}; web (203.0.113.7) → a-01 on tcp/1, by rule temp; and 2 more. Closes nothing.`,
  ],
  [
    {
      ...planning(),
      findings: [finding({ check: 'removes-hand-made-deny', title: 'The apply removes a deny', flows: [opened()] })],
    },
    `Opens ${OPENS}. Closes nothing. **The apply removes a deny.**`,
  ],
  [
    { ...planning(), resolved: [{ id: 'a', title: 'A' }], unchecked: [{ target: 'a', type: 'b', count: 2 }] },
    'Opens nothing. Closes nothing. Cures 1 finding. 2 changes were not judged.',
  ],
  [
    { ...planning(), problems: [{ message: 'Refused' }] },
    '**Incomplete: 1 problem, so what this plan opens is not fully known.**',
  ],
])('opens the comment with what the plan does (%#)', async (fields, opening) => {
  expect((await shown('markdown', fields)).split('\n')[0]).toBe(opening);
});

it.each(['text', 'markdown', 'html', 'sarif', 'csv'])('%s never reassures about a doubtful plan', async (format) => {
  const [doubtful, incomplete] = [planning(opened({ certain: false })), { planned: [], problems: [{ message: 'No' }] }];
  expect(await shown(format, doubtful)).toContain(`May open ${OPENS}.`);
  for (const fields of [doubtful, incomplete]) {
    const text = (await shown(format, fields)).replace(/<(style|script)>.*?<\/\1>/gs, '');
    expect(text).not.toMatch(/opens nothing|clean|nothing to act on/i);
  }
});

it.each(['text', 'markdown', 'html'])('%s says what the apply would cure, and what was not judged', async (format) => {
  const fields = { resolved: [{ id: 'a', title: 'An old gap' }], unchecked: [{ target: 'a', type: 'pool', count: 2 }] };
  const text = await shown(format, { ...planning(), ...fields });
  expect(text).toMatch(/Would cure.*An old gap/s);
  expect(text).toMatch(/Not judged.*pool/s);
});
