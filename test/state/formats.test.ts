import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';
import { hasShared, SHARED } from '../support/check.ts';
import { fixture, readOne, resource, stateOf } from './support.ts';

const PASSPHRASE = 'driftwall-sample-passphrase';
const environment = { TF_ENCRYPTION: `key_provider "pbkdf2" "main" {\n  passphrase = "${PASSPHRASE}"\n}` };
const at = (instances, address) => instances.filter((instance) => instance.address === address);

async function expectAddresses(file) {
  const { instances } = await readOne(readFileSync(file.replace('.addresses.txt', '.tfstate')), { environment });
  const listed = readFileSync(file, 'utf8').split('\n').filter(Boolean);
  expect(new Set(instances.map(({ address }) => address)), file).toEqual(new Set(listed));
}

describe('addresses', () => {
  test.each(['shapes-0.11.14', 'shapes-1.15.5', 'opentofu-1.11.5'])('equal "state list" for %s', (name) =>
    expectAddresses(join(import.meta.dirname, 'fixtures', `${name}.addresses.txt`)),
  );

  test.skipIf(!hasShared)('equal "state list" for every reference sample', async () => {
    const files = globSync('**/*.addresses.txt', { cwd: SHARED, absolute: true });
    expect(files.length).toBeGreaterThan(10);
    for (const file of files) await expectAddresses(file);
  });

  test('escape an unprintable character beyond 16 bits', async () => {
    const instances = [{ index_key: '\u{e0001}\x1b', attributes: {} }];
    const read = await readOne(stateOf([resource('a_b', { instances })]));
    expect(read.instances[0].address).toBe('a_b.this["\\U000e0001\\u001b"]');
  });
});

describe('instances', () => {
  test.each(['shapes-0.11.14', 'shapes-1.15.5'])('of %s are marked tainted, deposed or data', async (name) => {
    const { instances } = await readOne(fixture(`${name}.tfstate`));
    expect(at(instances, 'null_resource.replaced')).toMatchObject([
      { tainted: true, deposed: false, attributes: { triggers: { gen: '2' } } },
      { tainted: false, deposed: true, attributes: { triggers: { gen: '1' } } },
    ]);
    expect(instances[0]).toMatchObject({ mode: 'data', type: 'null_data_source', state: 'main.tfstate' });
    expect(at(instances, 'null_resource.aliased')[0].provider).toBe('null.dr');
  });

  test.each([
    ['', 'nsxt'],
    ['nsxt.old', 'nsxt.old'],
    ['provider.nsxt', 'nsxt'],
    ['module.provider.provider.nsxt.dr', 'nsxt.dr'],
    ['provider["registry.terraform.io/-/nsxt"].dr', 'nsxt.dr'],
    ['module.m["a.provider.b"].provider["example.com/vmware/nsxt"]', 'nsxt'],
  ])('name the provider %j as %s', async (provider, name) => {
    const { instances } = await readOne(stateOf([{ ...resource('nsxt_policy_group'), provider }]));
    expect(instances[0].provider).toBe(name);
  });

  test('carry their own provider under a provider for_each', async () => {
    const { instances } = await readOne(fixture('opentofu-1.11.5.tfstate'));
    expect(at(instances, 'null_resource.per_site["west.2"]')[0].provider).toBe('null.by_site["west.2"]');
  });

  test('have sensitive paths that lead to the values', async () => {
    const { instances } = await readOne(fixture('shapes-1.15.5.tfstate'));
    expect(at(instances, 'null_resource.marked')[0].sensitive).toEqual([['triggers', 'hidden']]);
    expect(at(instances, 'terraform_data.dynamic')[0].sensitive).toEqual([['input', 'value', 'rules', 0, 'key']]);
  });

  test('have a whole set sensitive when a member is', async () => {
    const steps = [
      { type: 'get_attr', value: 'ips' },
      { type: 'index', value: { value: '10.0.0.1', type: 'string' } },
    ];
    const instances = [{ attributes: { ips: ['10.0.0.1'] }, sensitive_attributes: [steps] }];
    expect((await readOne(stateOf([resource('a_b', { instances })]))).instances[0].sensitive).toEqual([['ips']]);
  });

  test.each(['shapes-0.11.14', 'shapes-1.15.5'])('of other types are dropped from %s', async (name) => {
    const { instances } = await readOne(fixture(`${name}.tfstate`), { keep: (type) => type === 'null_data_source' });
    expect(new Set(instances.map(({ type }) => type))).toEqual(new Set(['null_data_source']));
  });

  test('of an old state that names its backend are read, with or without a primary', async () => {
    const resources = { 'a_b.one': { primary: { id: '7' } }, 'a_b.two': { primary: null, deposed: [{ id: '8' }] } };
    const { instances } = await readOne({
      version: 3,
      backend: { type: 's3' },
      modules: [{ path: ['root'], resources }],
    });
    expect(instances).toMatchObject([
      { address: 'a_b.one', provider: 'a', attributes: { id: '7' }, deposed: false },
      { address: 'a_b.two', attributes: { id: '8' }, deposed: true },
    ]);
  });
});

describe('a state as people save it', () => {
  const text = fixture('shapes-1.15.5.tfstate');
  test.each([
    ['a byte order mark', Buffer.from(`\ufeff${text}`)],
    ['CRLF and empty lines', Buffer.from(`\r\n${text.replaceAll('\n', '\r\n')}\r\n`)],
    ['UTF-16LE', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ])('reads the same with %s', async (_, bytes) => {
    const { instances } = await readOne(bytes);
    expect(instances).toHaveLength(41);
    expect(instances).toEqual((await readOne(text)).instances);
  });
});

describe('a bad state', () => {
  const good = JSON.stringify(stateOf([resource('a_b', { attributes: { password: 'marker-secret' } })]));
  const flat = (attributes_flat) => stateOf([resource('a_b', { instances: [{ attributes_flat }] })]);
  test.each([
    ['cut off', good.slice(0, -8), /cut off or corrupt/],
    ['garbled', good.replace('"marker', 'marker'), /cut off or corrupt/],
    ['an HTML page', '<html>marker-secret</html>', /not valid JSON/],
    ['empty', '', /empty/],
    ['an empty object', {}, /no version/],
    ['of a later format', { ...stateOf(), version: 5 }, /version 5.*newer driftwall/],
    ['of an earlier format', { version: 1, serial: 1, modules: [] }, /version 1.*Refresh/],
    ['without resources', { version: 4, lineage: 'x' }, /corrupt: it has no valid "resources"/],
    ['without modules', { version: 3, lineage: 'x' }, /corrupt: it has no valid "modules"/],
    ['with text for attributes', stateOf([resource('a_b', { attributes: 'marker-secret' })]), /no valid "attributes"/],
    ['without attributes', stateOf([resource('a_b', { instances: [{}] })]), /no attributes/],
    [
      'a backend stub',
      { version: 3, backend: { type: 's3' }, modules: [{ path: ['root'], resources: {} }] },
      /backend/,
    ],
    ['shown as JSON', { format_version: '1.0', terraform_version: '1.15.5', values: {} }, /terraform state pull/],
    ['a saved plan', 'PK\x03\x04…', /saved plan/],
    ['nested too deep', `{"version":4,"resources":${'['.repeat(5_000_000)}`, /limit of 200 levels/],
    ['nested too deep in flat keys', flat({ [`${'a.'.repeat(50_000)}a`]: '' }), /limit of 200 levels/],
    ['counting a billion blocks', flat({ 'rule.#': '1000000000' }), /far more members/],
  ])('is a problem when it is %s', async (_, content, cause) => {
    const { instances, message } = await readOne(content);
    expect(instances).toBeUndefined();
    expect(message).toMatch(cause);
    expect(message).not.toContain('marker');
  });

  test('is not made of brackets inside text', async () => {
    const attributes = { note: `\\"${'['.repeat(500)}` };
    expect((await readOne(stateOf([resource('a_b', { attributes })]))).instances).toMatchObject([{ attributes }]);
  });
});

describe('an encrypted state', () => {
  const sealed = JSON.parse(fixture('opentofu-encrypted-aliased.tfstate'));
  const source = { passphrase: { env: 'PASS' } };
  const json = JSON.stringify({
    key_provider: { pbkdf2: { old: { passphrase: 'x"y' }, main: { passphrase: PASSPHRASE } } },
  });
  const derivation = JSON.parse(atob(sealed.meta['my-alias']));
  const withMeta = (meta) => ({ ...sealed, meta: { key: btoa(JSON.stringify(meta)) } });

  test.each([
    ['a variable', { source, environment: { PASS: PASSPHRASE } }],
    ['TF_ENCRYPTION in HCL', { environment }],
    ['TF_ENCRYPTION in JSON, beside an old one', { environment: { TF_ENCRYPTION: json } }],
  ])('opens with a passphrase from %s', async (_, options) => {
    expect((await readOne(sealed, options)).instances).toMatchObject([{ address: 'terraform_data.one' }]);
  });

  test.each([
    ['no passphrase', sealed, {}, /encrypted. Give its source a "passphrase"/],
    ['an unset variable', sealed, { source }, /PASS is not set/],
    ['a wrong passphrase', sealed, { source, environment: { PASS: 'wrong' } }, /does not decrypt/],
    ['cut-off data', { ...sealed, encrypted_data: 'AAAA' }, { environment }, /does not decrypt/],
    ['a KMS key', withMeta({ ciphertext_blob: 'AAAA' }), { environment }, /not with a passphrase/],
    ['a ruinous cost', withMeta({ ...derivation, iterations: 2e9 }), { environment }, /limit of 10000000/],
  ])('is a problem with %s', async (_, content, options, cause) => {
    expect((await readOne(content, options)).message).toMatch(cause);
  });
});
