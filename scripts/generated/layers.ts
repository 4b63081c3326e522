import { PLATFORM_KINDS } from '../../lib/config/kinds.ts';
import type { GeneratedFile } from './markdown.ts';

/** The folders of `lib/`, lowest first. Each may import only those before it, and the files directly in `lib/`. */
const LAYERS = [
  ...['http', 'aws', 'findings', 'firewall', 'config', 'estate', 'state', 'storage', 'difference', 'drift'],
  ...['contract', 'platforms', 'policy', 'waivers', 'judge', 'preview', 'report', 'history', 'notify', 'run'],
  ...['init', 'demo', 'lambda', 'cli', 'cdk'],
];

function forbidding(files: string, patterns: readonly string[], message: string): object {
  const options = { patterns: [{ group: patterns, message }] };
  return { includes: [files], linter: { rules: { style: { noRestrictedImports: { level: 'error', options } } } } };
}

/** Only a path that climbs out of the folder counts, since `nsx-t/firewall/` is not `lib/firewall/`. */
function upTo(folders: readonly string[]): string[] {
  return folders.map((folder) => `../**/${folder}/**`);
}

/** Biome's settings for the layers, which biome.json extends. */
export function lintSettings(): GeneratedFile {
  const above = (layer: string): string[] => LAYERS.slice(LAYERS.indexOf(layer) + 1);
  const upward = 'This folder is in a higher layer. See docs/architecture.md.';
  const overrides = [
    forbidding('lib/*.ts', ['./*/**'], upward),
    ...LAYERS.slice(0, -1).map((layer) => forbidding(`lib/${layer}/**`, upTo(above(layer)), upward)),
    ...PLATFORM_KINDS.map((kind) =>
      forbidding(
        `lib/platforms/${kind}/**`,
        upTo([...above('platforms'), ...PLATFORM_KINDS.filter((other) => other !== kind)]),
        'A platform imports no other platform, and no higher layer. See docs/architecture.md.',
      ),
    ),
  ];
  return ['biome.layers.json', `{"overrides": [\n${overrides.map((one) => JSON.stringify(one)).join(',\n')}\n]}\n`];
}
