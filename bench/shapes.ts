// Times a whole check, with history, on estates of awkward shapes at two sizes. Arguments choose shapes by a word.
import { SHAPES } from './estates/shapes.ts';
import { inProject } from './project.ts';

const words = process.argv.slice(2);

console.log(
  '| Shape | Size | CPU, s | At ten times the size | Growth | Peak, MB |\n| --- | --- | --- | --- | --- | --- |',
);
for (const [name, [size, make]] of Object.entries(SHAPES)) {
  if (words.length > 0 && !words.some((word) => name.includes(word))) continue;
  const usages = [];
  for (const shaped of [make(size), make(size * 10)]) {
    const config = { reports: 'reports', ...shaped.config };
    usages.push(await inProject({ ...shaped, config }, ({ run }) => run('check').then(() => run('check'))));
  }
  const [small, large] = usages;
  const cells = [
    size,
    small.cpu.toFixed(2),
    large.cpu.toFixed(2),
    (large.cpu / small.cpu).toFixed(1),
    large.megabytes.toFixed(0),
  ];
  console.log(`| ${name} | ${cells.join(' | ')} |`);
}
