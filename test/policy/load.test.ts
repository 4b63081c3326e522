import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { load } from './support.ts';

const checkFile = (keys, id = 'mine') => stringify({ checks: [{ id, on: 'firewall-rule', require: 'true', ...keys }] });
const idsOf = ({ entries }) => entries.map(({ id }) => id);
const FLOW = { id: 'flow', from: 'any', to: 'group:db', service: 'any', expect: 'deny' };

describe('a fault is refused with its file and line', () => {
  const nested = (depth) => (depth === 0 ? 'true' : `[1].all(x${depth}, ${nested(depth - 1)})`);
  test.each([
    ['rule.loged', 'firewall-rule has no field loged. Did you mean logged?'],
    ['rule["loged"]', 'has no field loged'],
    ['has(rule.loged)', 'has no field loged'],
    ['rule.sources.all(s, s != rule.nme)', 'Did you mean name?'],
    ['rule.constructor', 'has no field constructor'],
    ['[rule].all(r, r.loged)', 'name one of the fields of rule'],
    ['rul.logged', 'unknown variable rul'],
    ['logged', 'Did you mean rule.logged?'],
    ['rule.sources.all(s, true) && s == ""', 'unknown variable s'],
    ['rule.action == deny', 'text needs quotes'],
    ['rule.name.startswith("a")', 'unknown function startswith. Did you mean startsWith?'],
    ['startsWith(rule.name, "a")', 'write value.startsWith(string)'],
    ['rule.sources.all(true)', 'write list.all(item, …)'],
    ['rule.action = "deny"', 'syntax error at character 13, near "= \\"deny\\"". Compare with ==.'],
    ['rule.logged and rule.enabled', 'Write &&'],
    ['(rule.logged', 'syntax error'],
    ['rule.action == "drop"', 'action is never "drop". Its values are allow, deny and jump.'],
    ['rule.action in ["deny", "ALLOW"]', 'action is never "ALLOW"'],
    ['"any" == rule.sources', 'sources is a list, and never equals text'],
    ['rule.logged != "true"', 'logged is true or false, and never equals text'],
    ['rule.matchesService("ssh")', 'matchesService takes tcp/22'],
    ['{"a": 1}.matchesSource("any")', 'is a method of the rule'],
    ['rule.name.matches("(?=a)")', 'RE2 pattern'],
    ['rule.name.matches("(a{1000}){1000}")', 'RE2 pattern'],
    ['rule.name.inCidr("10.0.0/8")', 'inCidr needs an address'],
    ['lookUp("gruop", rule.id).name == ""', 'Did you mean group?'],
    [nested(5), 'nested more than the limit of 4'],
    [`${'true && '.repeat(500)}true`, 'limit of 4000 characters'],
    [`${'('.repeat(1900)}true${')'.repeat(1900)}`, 'nested too deeply'],
  ])('expression %#', async (require, message) => {
    const text = `checks:\n  - id: mine\n    on: firewall-rule\n    require: ${JSON.stringify(require)}\n`;
    const error = await load({ 'p.yaml': text }).catch((thrown) => thrown);
    expect(error.message).toContain('p.yaml:4: checks[0].require: ');
    expect(error.message).toContain(message);
  });

  test.each([
    [{ on: 'port-group' }, /:3: .*unknown type port-group.*distributed-port-group/],
    [{ on: 'firewall_rule' }, /:3: .*Did you mean firewall-rule\?/],
    [{ on: 'virtual-machine', require: 'vm.num_cpu < 8' }, /:4: .*Did you mean num_cpus\?/],
    [{ on: 'virtual-machine', require: 'size(vm.extra_config_private) == 0' }, /:4: .*may hold secrets/],
    [{ on: 'namespace', require: 'namespace.managed' }, /:4: .*write object/],
    [{ where: 'rule.nope' }, /:5: checks\[0\].where: /],
    [{ id: 'deny-by-default' }, /:2: .*driftwall's own checks/],
    [{ id: 'promiscuous-mode' }, /:2: .*driftwall's own checks/],
    [{ id: 'stray-tag' }, /:2: .*driftwall's own checks/],
    [{ targets: ['nsxt'] }, /:5: .*no target is named nsxt. Did you mean nsx-t\?/],
    [{ requires: 'true' }, /:5: .*unknown key/],
  ])('%j', async (keys, message) => {
    await expect(load({ 'p.yaml': checkFile(keys) })).rejects.toThrow(message);
  });

  test.each(['!rule.logged', '! rule.logged', '!rule.logged && rule.enabled', '!(rule.logged || rule.enabled)'])(
    'YAML does not get to swallow the negation in %s',
    async (require) => {
      const text = `checks:\n  - id: mine\n    on: firewall-rule\n    require: ${require}\n`;
      await expect(load({ 'p.yaml': text })).rejects.toThrow(/p.yaml:4: Put quotes around/);
    },
  );

  test('an id is unique across files, checks and flows', async () => {
    const files = { 'a.yaml': checkFile({}, 'flow'), 'b.yaml': stringify({ flows: [FLOW] }) };
    await expect(load(files)).rejects.toThrow(/b.yaml:2: .*also the id of the entry at a.yaml:2/);
  });
});

describe('finding files', () => {
  test('a folder gives its YAML files at any depth and in any letter case, each once', async () => {
    const files = {
      'my [pólicies]/a.YAML': checkFile({}, 'a'),
      'my [pólicies]/deep/er/b.yml': checkFile({}, 'b'),
      'my [pólicies]/empty.yaml': '# Nothing yet\n',
      'my [pólicies]/README.md': '# Not: [a policy',
    };
    expect(idsOf(await load(files, { policies: ['my [pólicies]', './my [pólicies]/a.YAML'] }))).toEqual(['a', 'b']);
  });

  test.each([
    ['absent', /absent: there is no such file/],
    ['notes', /notes holds no policy file/],
  ])('%s is an error', async (path, message) => {
    await expect(load({ 'notes/a.txt': '' }, { policies: path })).rejects.toThrow(message);
  });

  test('a pack that suits no target is an error', async () => {
    await expect(load({}, { kinds: ['vra'], packs: ['nsx-stig'] })).rejects.toThrow(/nsx-stig is for nsx-t targets/);
  });
});

describe('the hash', () => {
  const text = stringify({ checks: [{ id: 'é', on: 'firewall-rule', require: 'rule.logged' }], flows: [FLOW] });
  const hashOf = async (content, config?) => (await load({ 'p.yaml': content }, config)).hash;

  test.each([
    ['comments', `# Ours\n\n${text}`],
    ['a BOM and CRLF', `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['letter case', text.replace('firewall-rule', 'Firewall-Rule').replace('deny', 'DENY')],
  ])('is the same with %s', async (_, content) => {
    expect(await hashOf(content)).toBe(await hashOf(text));
  });

  test('changes with a check, a flow or a pack', async () => {
    const hashes = await Promise.all([
      hashOf(text),
      hashOf(text.replace('logged', 'enabled')),
      hashOf(text.replace('deny', 'allow')),
      hashOf(text, { packs: ['pci-dss'] }),
    ]);
    expect(new Set(hashes).size).toBe(4);
  });
});

test('a check is for the platforms whose type has the fields that it reads', async () => {
  const kindsFor = async (require) =>
    (await load({ 'p.yaml': checkFile({ on: 'virtual-machine', require }) })).entries[0].kinds;
  expect(await kindsFor('vm.managed')).toEqual(['nsx-t', 'vsphere']);
  expect(await kindsFor('vm.num_cpus < 8')).toEqual(['vsphere']);
});
