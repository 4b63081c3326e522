import fc from 'fast-check';
import { marked } from 'marked';
import { expect, it } from 'vitest';
import { renderMarkdown } from '../../lib/report/formats/markdown/index.ts';
import { busyReport, change, finding, largeReport, reportNamed, reportWith } from './samples.ts';

const OWN_TOKENS = new Set('heading paragraph list list_item text strong code codespan escape space'.split(' '));
const AWKWARD = [
  '[click](https://example.com)',
  '![x](https://example.com/x.png)',
  '<img src=x>',
  '@org/team',
  '#12',
  'GH-12',
  'gh-12',
  'www.example.com',
  'a@example.com',
  ':tada:',
  '$x$',
  '_x_',
  '**x**',
  '~~x~~',
  '&amp;',
  '`',
  '``',
  '```',
  '\\',
  '\n\n# x',
  '\n/close',
  '1. x',
  '1) x',
  '| a |',
  '(',
  ').',
  ' ',
];

function tokensOf(markdown) {
  const tokens = [];
  marked.walkTokens(marked.lexer(markdown), (token) => void tokens.push(token));
  return tokens;
}

function textsOf(markdown, type) {
  return tokensOf(markdown).flatMap((token) =>
    token.type === type && !(type === 'text' && token.tokens) ? token.text : [],
  );
}

it('leads with the verdict, what could not be read and the causes, then the worst finding', () => {
  expect(textsOf(renderMarkdown(busyReport()), 'heading').slice(0, 5)).toEqual([
    expect.stringContaining('Incomplete: 1 problem'),
    'Could not check (1)',
    'By cause (6)',
    'CRITICAL (new): Rule api-to-db now allows any source',
    'HIGH (altered): Policy billing is missing',
  ]);
});

it('is one line for a clean run', () => {
  expect(renderMarkdown(reportWith())).toMatch(/^## driftwall: Clean[^\n]*\n$/);
});

it('gives the code of a fix as it is to be pasted', () => {
  const markdown = renderMarkdown(reportWith({ findings: [finding()] }));
  expect(textsOf(markdown, 'code')).toEqual(['terraform plan -target=\'module.db.rule["a"]\'']);
});

it('makes no markup, link or mention of any name', () => {
  const structure = (markdown) =>
    tokensOf(markdown).flatMap(({ type }) =>
      ['heading', 'list', 'list_item', 'code', 'strong'].includes(type) ? type : [],
    );
  const plain = structure(renderMarkdown(reportNamed('name')));
  const names = fc
    .array(fc.constantFrom(...AWKWARD), { minLength: 1, maxLength: 4 })
    .map((parts) => `${parts.join('')}z`);
  fc.assert(
    fc.property(names, (name) => {
      const markdown = renderMarkdown(reportNamed(name));
      expect(tokensOf(markdown).filter(({ type }) => !OWN_TOKENS.has(type))).toEqual([]);
      expect(structure(markdown)).toEqual(plain);
      expect(textsOf(markdown, 'text').join(' ')).not.toMatch(/[@#$/<&]|GH-|:tada:|www\./);
    }),
    { seed: 1, numRuns: 300, examples: AWKWARD.map((name) => [`${name}z`]) },
  );
});

it.each([
  ['10,000 findings', () => largeReport(10_000)],
  [
    'a long plan that breaks much',
    () => ({ ...largeReport(500), planned: Array.from({ length: 2000 }, () => change({ severity: 'high' })) }),
  ],
  ['very long names', () => reportNamed('界\u001b`'.repeat(30_000))],
  [
    'every list long',
    () => {
      const lists = Object.entries(busyReport()).filter(([, value]) => Array.isArray(value));
      return reportWith(Object.fromEntries(lists.map(([key, items]) => [key, Array(1000).fill(items).flat()])));
    },
  ],
])('fits a comment on GitHub with %s, and counts what it leaves out', (_, report) => {
  const markdown = renderMarkdown(report(), { all: true });
  expect(Buffer.byteLength(markdown)).toBeLessThan(65_536);
  expect(markdown).toMatch(/and \d+ more in the JSON report/);
});

it('accounts for every finding of a large run', () => {
  const counts = [...renderMarkdown(largeReport(2000)).matchAll(/^- [A-Z]+, (\d+):/gm)].map(([, count]) =>
    Number(count),
  );
  expect(counts).toEqual([200, 200, 600, 600, 200, 200]);

  const headings = textsOf(renderMarkdown(largeReport(2000), { all: true }), 'heading');
  const detailed = headings.filter((heading) => heading.startsWith('CRITICAL')).length;
  expect(detailed).toBeGreaterThan(20);
  expect(headings.slice(-2)).toEqual([`More findings (${1600 - detailed})`, 'For information (400)']);
});

it.each([
  ['db-01 tcp/5432 10.0.0.0/8', 'db-01 tcp/5432 10.0.0.0/8'],
  ['gh-12 NET-12 vm-deadbe1 a/b', '`gh-12` `NET-12` `vm-deadbe1` `a/b`'],
])('sets only what a host could link as code: %s', (title, shown) => {
  expect(renderMarkdown(reportWith({ findings: [finding({ title })] }))).toContain(`MEDIUM: ${shown}\n`);
});
