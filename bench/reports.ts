// Times each format alone, on reports of two sizes.
import { FORMATS, render } from '../lib/report/formats/index.ts';
import { largeReport } from '../test/report/samples.ts';

const SIZES = [2000, 20_000];
const ROUNDS = 3;

/** A rule, a waiver and a control for every finding, so that each list is as long as it can be. */
function resultOf(size: number) {
  const report = largeReport(size);
  const { findings } = report;
  const lapsed = { status: 'expired', reason: 'Baseline', expires: '2027-01-01' };
  report.waivers = findings.map(({ id }, at) => ({
    ...lapsed,
    line: at + 1,
    selects: `finding ${id}`,
    findings: [id],
  }));
  const ids = findings.map(({ id }) => id);
  report.controls = [{ target: 'prod-nsx', pack: 'stig', id: 'V-1', title: 'Log', status: 'failed', findings: ids }];
  const rules = findings.map(({ id, target, title }) => ({ target, id, name: title, findings: [id] }));
  return { report, rules };
}

async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(start);
    times.push((user + system) / 1000);
  }
  return Math.round(Math.min(...times));
}

const results = SIZES.map(resultOf);
console.log(
  `| Format | ${SIZES.map((size) => `${size.toLocaleString('en')} findings, ms`).join(' | ')} |\n| --- | --- | --- |`,
);
// These findings offer nothing to import.
for (const [format, all] of [
  ...FORMATS.filter((format) => format !== 'imports').map((format) => [format, false]),
  ['text', true],
]) {
  const times = [];
  for (const result of results) times.push(await milliseconds(() => render(format, result, { all })));
  console.log(`| \`${format}${all ? ' --all' : ''}\` | ${times.join(' | ')} |`);
}
