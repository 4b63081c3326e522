import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { resolveCredentials } from '../../lib/config/credentials.ts';
import { loadConfig } from '../../lib/config/load.ts';
import { folderWith } from '../support/check.ts';

const CLEAN = `targets:
  - name: zürich
    kind: nsx-t
    url: https://nsx.example.com
    states:
      - s3://tf-state/**/*.tfstate
      - { uri: ./old states/a.tfstate }
`;

async function load(content) {
  const { folder: _, ...config } = await loadConfig(
    join(await folderWith({ 'driftwall.yaml': content }), 'driftwall.yaml'),
  );
  return config;
}

describe('the configuration', () => {
  it.each([
    ['a byte order mark', `\uFEFF${CLEAN}`],
    ['CRLF and empty lines', `\r\n${CLEAN.replaceAll('\n', '\r\n\r\n')}`],
    ['carriage returns alone', CLEAN.replaceAll('\n', '\r')],
    ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')],
    ['another letter case', CLEAN.replace('nsx-t', 'NSX-T').replace('s3:', 'S3:')],
    ['a key with nothing after it', `${CLEAN}policies:\n`],
  ])('is the same with %s', async (_, content) => {
    expect(await load(content)).toEqual(await load(CLEAN));
  });

  it.each([
    [
      'an unknown key',
      `${CLEAN}    stats: x\n`,
      /driftwall\.yaml:8: targets\[0\]\.stats: unknown key; the keys here are name, .*states/,
    ],
    [
      'an unknown key in a state source',
      CLEAN.replace('{ uri', '{ rol: x, uri'),
      /:7: targets\[0\]\.states\[1\]\.rol: unknown key/,
    ],
    ['a missing key', CLEAN.replace(/ +url.*\n/, ''), /:2: targets\[0\]\.url: this key is required/],
    ['an unknown kind', CLEAN.replace('nsx-t', 'nsx'), /:3: targets\[0\]\.kind: expected one of .*nsx-v/],
    ['plain http', CLEAN.replace('https', 'http'), /:4: .*only for loopback/],
    ['a host that only starts like loopback', CLEAN.replace('https://nsx', 'http://127.0.0.1'), /only for loopback/],
    [
      'a password in the URL',
      CLEAN.replace('//nsx', '//a:MARKER@nsx'),
      /^(?!.*MARKER).*must not hold a user name or password/,
    ],
    [
      'a password where its variable belongs',
      `${CLEAN}    credentials: { env: { password: "MARKER!" } }\n`,
      /^(?!.*MARKER).*:8: .*not its value/,
    ],
    ['two targets of one name', CLEAN + CLEAN.replace('targets:\n', ''), /:8: targets\[1\]\.name: two targets/],
    ['a key given twice', `${CLEAN}    kind: vcd\n`, /:8: Map keys must be unique/],
    ["another kind's key", `${CLEAN}    org: acme\n`, /:8: .*only a vcd target/],
    ['a bad range', `${CLEAN}internal: [10.0.0.0/33]\n`, /:8: internal\[0\]: expected an address/],
    ['a short fingerprint', `${CLEAN}    tls: { fingerprint: "AB:CD" }\n`, /:8: .*64 hexadecimal digits/],
    ['an unquoted glob', CLEAN.replace('s3://tf-state/', ''), /Quote any value that starts with "\*"/],
    ['a key with no value', `${CLEAN}reports:\n`, /:8: reports: it has no value; give text, or remove it/],
    ['a number for text', CLEAN.replace('zürich', '7'), /:2: targets\[0\]\.name: expected text; put quotes/],
    ['a number for a list of text', `${CLEAN}policies: 7\n`, /:8: policies: expected text/],
    ['text for a number', `${CLEAN}keepDays: MARKER\n`, /:8: keepDays: expected a number, not text$/],
    ['a list for the whole file', '- a', /:1: expected keys and values, not a list/],
    ['a colon in a value', CLEAN.replace('zürich', 'a: b'), /:2: Put quotes around a value that holds ": "/],
    ['a mistyped bucket', `${CLEAN}reports: s3:/drift\n`, /:8: reports: expected s3:\/\/bucket/],
    ["another service's bucket", `${CLEAN}waivers: gs://drift/w.yaml\n`, /:8: waivers: expected s3:\/\/bucket/],
    ['a home folder', `${CLEAN}reports: ~/drift\n`, /:8: reports: only a shell expands ~/],
    ['nothing in it', '', /:1: targets: this key is required/],
    [
      'aliases that explode',
      `a0: &a0 [x]\n${[1, 2, 3, 4, 5, 6].map((n) => `a${n}: &a${n} [${Array(9).fill(`*a${n - 1}`)}]\n`).join('')}`,
      /limit of 10000/,
    ],
    ['nesting without end', `targets: ${'['.repeat(50_000)}`, /driftwall\.yaml/],
  ])('is refused with %s', async (_, content, message) => {
    await expect(load(content)).rejects.toThrow(message);
  });

  it('takes a fingerprint as OpenSSL prints it', async () => {
    const { targets } = await load(
      `${CLEAN}    tls: { fingerprint: "sha256 Fingerprint=${Array(32).fill('ab').join(':')}" }\n`,
    );
    expect(targets[0].tls.fingerprint).toBe('AB'.repeat(32));
  });
});

describe('credentials', () => {
  const names = { username: ['OLD_USER', 'USER'], key: ['KEY_FILE'] };

  it("come from the provider's variables by default", async () => {
    const KEY_FILE = join(await folderWith({ 'key.pem': 'PEM' }), 'key.pem');
    expect(await resolveCredentials({}, names, { USER: 'a', KEY_FILE })).toEqual({ username: 'a', key: 'PEM' });
  });

  it("never fall back on the provider's variables when the target names its own", async () => {
    const target = { credentials: { env: { username: 'MINE' } } };
    await expect(resolveCredentials(target, names, { USER: 'a' })).rejects.toThrow('MINE is not set');
  });

  it('do not show a password that stands where its variable belongs', async () => {
    const target = { credentials: { env: { password: 'hunter2' } } };
    await expect(resolveCredentials(target, names, {})).rejects.toThrow(/^(?!.*hunter2).*credentials\.env\.password/);
  });
});
