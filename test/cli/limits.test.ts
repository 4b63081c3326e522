import { truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { folderWith, serving, targetFor } from '../support/check.ts';
import { builtCommandLine } from '../support/command-line.ts';

const driftwall = await builtCommandLine();
const MEGABYTE = 2 ** 20;
const LOGIN = { username: 'a', password: 'b', token: 'c' };
const EMPTY_STATE = { version: 4, serial: 1, lineage: 'a', resources: [] };

const zipped = (text, times) => ({
  headers: { 'content-encoding': 'gzip' },
  body: Buffer.concat(Array(times).fill(gzipSync(text))),
});
const policy = (require) => ({ 'policy.yaml': stringify({ checks: [{ id: 'a', on: 'firewall-rule', require }] }) });
const aliases = Array.from({ length: 12 }, (_, n) => `a${n}: &a${n} [${Array(9).fill(n ? `*a${n - 1}` : 'x')}]`).join(
  '\n',
);
const entities = Array.from({ length: 12 }, (_, n) => `<!ENTITY e${n} "${(n ? `&e${n - 1};` : 'x').repeat(9)}">`).join(
  '',
);

describe('input past a limit, with 128 MB of heap', () => {
  it.each([
    ['a state of 2 GB', { grow: 'main.tfstate' }, 'larger than the limit of 256 MB'],
    ['a configuration of 2 GB', { grow: 'driftwall.yaml' }, 'larger than the limit of 16 MB'],
    [
      'a deeply nested state',
      { files: { 'main.tfstate': `{"a":${'['.repeat(30 * MEGABYTE)}` } },
      'limit of 200 levels',
    ],
    ['YAML aliases that multiply', { files: { 'driftwall.yaml': aliases } }, 'limit of 10000'],
    ['a reply that unzips to 2 GB', { reply: zipped(' '.repeat(MEGABYTE), 2048) }, 'larger than the limit of 256 MB'],
    ['deeply nested JSON', { kind: 'kubernetes', reply: zipped('['.repeat(MEGABYTE), 30) }, 'limit of 200 levels'],
    ['deeply nested XML', { reply: zipped('<a>'.repeat(MEGABYTE), 10) }, 'limit of 100 levels'],
    ['XML entities that multiply', { reply: { body: `<!DOCTYPE a [${entities}]><a>&e11;</a>` } }, 'DOCTYPE'],
    ['a CEL expression of a megabyte', { files: policy(`${'true && '.repeat(MEGABYTE / 8)}true`) }, /4,?000/],
    ['CEL loops within loops', { files: policy(`${'[1, 2, 3].all(x, '.repeat(20)}true${')'.repeat(20)}`) }, /loops/],
  ])('refuses %s', async (_, { kind = 'nsx-v', files = {}, reply = {}, grow }, message) => {
    const { url } = await serving(() => reply);
    const config = { targets: [targetFor(kind, url, LOGIN)], policies: files['policy.yaml'] ? ['policy.yaml'] : [] };
    const cwd = await folderWith({ 'driftwall.yaml': stringify(config), 'main.tfstate': EMPTY_STATE, ...files });
    if (grow) await truncate(join(cwd, grow), 2048 * MEGABYTE);
    const { code, stdout, stderr } = await driftwall(['check'], {
      cwd,
      env: { ...LOGIN, NODE_OPTIONS: '--max-old-space-size=128' },
    });
    expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(message)]);
  });
});
