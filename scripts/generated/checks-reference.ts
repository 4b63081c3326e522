import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { groupBy, unique } from '../../lib/collections.ts';
import { PLATFORM_KINDS } from '../../lib/config/kinds.ts';
import { loadPlatform } from '../../lib/platforms/index.ts';
import { FIREWALL_CHECKS } from '../../lib/policy/builtin/index.ts';
import { UNUSED_RULE } from '../../lib/policy/builtin/unused-rule.ts';
import { MOST_STEPS } from '../../lib/policy/cel/evaluation.ts';
import { MOST_CHARACTERS, MOST_NESTED_LOOPS } from '../../lib/policy/cel/syntax.ts';
import { DRIFT_CHECKS } from '../../lib/policy/drift-checks.ts';
import { PACK_CHECKS } from '../../lib/policy/packs/checks.ts';
import { PACKS } from '../../lib/policy/packs/load.ts';
import { DRIFT, type PackControl } from '../../lib/policy/packs/pack.ts';
import { COMMON_FIELDS } from '../../lib/policy/views/object.ts';
import { RULE_FIELDS, RULE_METHODS } from '../../lib/policy/views/rule-fields.ts';
import { kindOf } from '../../lib/policy/views/shape.ts';
import type { ViewField } from '../../lib/policy/views/view.ts';
import { PROJECT } from '../bundle.ts';
import { code, type GeneratedFile, table, withBlocks } from './markdown.ts';

const EXAMPLES = 'examples/policies';

const OUTCOMES = {
  both: 'passed or failed',
  failure: 'evidence or failed',
  evidence: 'evidence',
  absence: 'passed if there are none, else not assessed',
};

async function builtInTable(): Promise<string> {
  const platforms = await Promise.all(PLATFORM_KINDS.map(loadPlatform));
  const withFirewall = platforms.flatMap(({ title, firewall }) => (firewall ? title : [])).join(', ');
  const checks = [
    ...FIREWALL_CHECKS.map((check) => ({ ...check, platform: withFirewall })),
    { ...UNUSED_RULE, platform: 'NSX-T' },
    ...DRIFT_CHECKS,
    ...platforms.flatMap(({ title, checks = [] }) => checks.map((check) => ({ ...check, platform: title }))),
  ];
  return table(
    ['Check', 'Platforms', 'Reports'],
    checks.map(({ id, platform, summary }) => [code(id), platform, summary]),
  );
}

function fieldTable(fields: ReadonlyMap<string, ViewField & { meaning: string }>): string {
  const rows = [...fields].map(([name, { sample, values, meaning }]) => [
    code(name),
    values?.map(code).join(', ') ?? kindOf(sample),
    meaning,
  ]);
  return table(['Field', 'Value', 'Meaning'], rows);
}

function controlRow({ id, also = [], title, checks, shows, reason = '' }: PackControl): string[] {
  const names = checks?.map((check) => (check === DRIFT ? 'drift' : code(check))) ?? [];
  const outcome = checks ? OUTCOMES[shows ?? 'both'] : 'not assessed';
  return [[code(id), ...also].join(', '), title, names.join(', '), outcome, reason];
}

function packSections(): string {
  const headings = ['Control', 'Holds when', 'Checks', 'Status', 'Why no more'];
  return Object.entries(PACKS)
    .flatMap(([name, { title, kinds, controls }]) => [
      `### ${name}`,
      `${title}. Targets: ${kinds.map(code).join(', ')}.`,
      table(headings, controls.map(controlRow)),
    ])
    .join('\n\n');
}

function packCheckTable(): string {
  const rows = [...groupBy(PACK_CHECKS, ({ id }) => id)].map(([id, variants]) => [
    code(id),
    variants.flatMap(({ on }) => on.map(code)).join(', '),
    unique(variants.map(({ severity }) => severity)).join(' or '),
    variants[0]?.message ?? '',
  ]);
  return table(['Check', 'On', 'Severity', 'Reports'], rows);
}

export async function checksReference(): Promise<GeneratedFile> {
  const methods = [...RULE_METHODS].map(([name, { takes, meaning }]) => [code(`rule.${name}("…")`), takes, meaning]);
  return withBlocks('docs/checks.md', {
    'built-in': await builtInTable(),
    rule: `${fieldTable(RULE_FIELDS)}\n\n${table(['Method', 'Takes', 'True when'], methods)}`,
    object: fieldTable(COMMON_FIELDS),
    limits: table(
      ['Limit', 'Most', 'Past it'],
      [
        ['Characters in an expression', `${MOST_CHARACTERS}`, 'refused at load'],
        ['Loops within loops', `${MOST_NESTED_LOOPS}`, 'refused at load'],
        [
          'Steps for one object: each item, at any depth, of what a loop walks, and each item or character that `+` makes',
          `${MOST_STEPS}`,
          'a problem, and the check stops',
        ],
      ],
    ),
    packs: packSections(),
    'pack-checks': packCheckTable(),
  });
}

/** The guide shows each example file whole. */
export async function policyGuide(): Promise<GeneratedFile> {
  const blocks = (await readdir(join(PROJECT, EXAMPLES))).map(async (name) => {
    const text = await readFile(join(PROJECT, EXAMPLES, name), 'utf8');
    return [name, `[${EXAMPLES}/${name}](../${EXAMPLES}/${name}):\n\n\`\`\`yaml\n${text}\`\`\``];
  });
  return withBlocks('docs/policy.md', Object.fromEntries(await Promise.all(blocks)));
}
