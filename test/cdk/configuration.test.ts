import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { globSync } from 'tinyglobby';
import { describe, expect, it, onTestFinished } from 'vitest';
import { loadDeployableConfig } from '../../lib/cdk/deployable-config.ts';
import { readShippedConfig } from '../../lib/lambda/deployment.ts';
import { PROJECT } from '../../scripts/bundle.ts';
import { synth, target } from './support.ts';

const one = (extra) => ({ targets: [target(extra)] });
const POLICY =
  'checks:\n  - id: logged\n    on: firewall-rule\n    require: rule.logged\n    severity: low\n    message: Log\n';
const WAIVERS = 'waivers:\n  - check: deny-by-default\n    reason: Migration\n    expires: 2099-01-01\n';

describe('a configuration that the stack cannot run', () => {
  it.each([
    [
      'a local state',
      one({ states: ['./terraform.tfstate'] }),
      /driftwall\.yaml:\d+: targets\[0\]\.states\[0\]: .*local state\. Move it to S3/,
    ],
    [
      'credentials in variables',
      one({ credentials: { env: { token: 'TOKEN' } } }),
      /targets\[0\]\.credentials: .*secret: NAME/,
    ],
    ['no credentials', one({ credentials: undefined }), /targets\[0\]\.credentials: .*secret: NAME/],
    [
      'a passphrase in a variable',
      one({ states: [{ uri: 's3://b/k', passphrase: { env: 'P' } }] }),
      /passphrase: .*Secrets Manager/,
    ],
    ['a webhook in a variable', { notify: { slack: { env: 'SLACK' } } }, /notify\.slack: .*Secrets Manager/],
    [
      "a team's webhook in a variable",
      { teams: [{ name: 'pay', tags: 'owner|pay', notify: { slack: { env: 'SLACK' } } }] },
      /teams\[0\]\.notify\.slack: .*Secrets Manager/,
    ],
    [
      "a proxy's password",
      one({ proxy: 'http://ops:MARKER@proxy' }),
      /^(?!.*MARKER).*proxy: the password would be shipped/,
    ],
    ['sending from no network', { stack: { notifyFromNetwork: true } }, /notifyFromNetwork" needs a "network"/],
    [
      "a key's alias",
      one({ states: [{ uri: 's3://b/k', kmsKey: 'alias/state' }] }),
      /kmsKey: expected the key's whole ARN/,
    ],
    ["a role's name", one({ states: [{ uri: 's3://b/k', role: 'reader' }] }), /role: expected the role's whole ARN/],
    ['reports in another cloud', { reports: 'gs://reports' }, /reports: .*s3:\/\//],
    ['an unknown key', { shedule: {} }, /driftwall\.yaml:\d+: shedule: unknown key/],
    ['a time on the 12-hour clock', { schedule: { at: '2am' } }, /schedule\.at: expected a time on the 24-hour clock/],
    ['a cron expression', { schedule: 'cron(0 2 * * ? *)' }, /schedule: expected keys such as \{ at: /],
    ['an unknown time zone', { schedule: { timeZone: 'London' } }, /schedule\.timeZone: expected a time zone/],
    ['subnets alone', { network: { subnets: ['subnet-0a1b2c31'] } }, /network: give vpc or securityGroups/],
    [
      'too many targets',
      { targets: Array.from({ length: 501 }, (_, n) => target({ name: `t${n}` })) },
      /at most 500 targets/,
    ],
    ['a CA file that is not there', one({ tls: { ca: 'ca.pem' } }), /Could not read .*ca\.pem/],
    ['a CA file without a certificate', one({ tls: { ca: 'driftwall.yaml' } }), /holds no certificate/],
    ['a waivers file that is not there', { waivers: 'waivers.yaml' }, /Could not read .*waivers\.yaml/],
  ])('fails the synth with the cure: %s', async (_, config, message) => {
    await expect(synth(config)).rejects.toThrow(message);
  });

  it("fails the synth at the line of a bad waiver, in the user's own file", async () => {
    const files = { 'waivers.yaml': WAIVERS.replace('2099-01-01', 'soon') };
    await expect(synth({ waivers: '../waivers.yaml' }, { files })).rejects.toThrow(/driftwall \w+\/waivers\.yaml:4: /);
  });
});

describe('a bad policy', () => {
  it('fails the synth at its line', async () => {
    const files = { 'etc/policies/pci.yaml': POLICY.replace('rule.logged', 'rule.logged &&') };
    await expect(synth({ policies: 'policies' }, { files })).rejects.toThrow(/etc\/policies\/pci\.yaml:4: /);
  });
});

describe('what is shipped', () => {
  it('holds the files that the configuration names, wherever they are, and no private key', async () => {
    const files = {
      'pki/ca.pem': `-----BEGIN PRIVATE KEY-----\nMARKER\n-----END PRIVATE KEY-----\n${rootCertificates[0]}`,
      'etc/waivers.yaml': WAIVERS,
      'etc/policies/pci.yaml': POLICY,
      'etc/policies/notes.txt': 'MARKER',
      'etc/.env': 'MARKER',
    };
    const settings = {
      ...one({ tls: { ca: '../pki/ca.pem' } }),
      waivers: './waivers.yaml',
      policies: 'policies',
      reports: './out',
    };
    const { codeFolder } = await synth(settings, { files });

    const { folder, targets, waivers, policies, reports } = await readShippedConfig(codeFolder);
    const read = (...path) => readFile(join(folder, ...path), 'utf8');
    expect((await read(targets[0].tls.ca)).trim()).toBe(rootCertificates[0]);
    expect(await read(waivers)).toBe(WAIVERS);
    expect(await read(policies[0], 'pci.yaml')).toBe(POLICY);
    expect(reports).toBeUndefined();
    const shipped = globSync('files/**', { cwd: codeFolder, dot: true });
    expect(shipped.sort()).toEqual(['files/etc/policies/pci.yaml', 'files/etc/waivers.yaml', 'files/pki/ca.pem']);
  });

  it('can be read by anyone, whatever the umask', async () => {
    const before = process.umask(0o027);
    onTestFinished(() => void process.umask(before));
    const files = { 'etc/ca.pem': rootCertificates[0] };
    const { codeFolder, lambda } = await synth({ stack: { ca: 'ca.pem' } }, { files });
    const shipped = globSync('**', { cwd: codeFolder });
    expect(shipped.filter((file) => (statSync(join(codeFolder, file)).mode & 0o444) !== 0o444)).toEqual([]);
    expect(shipped.map((file) => `/var/task/${file}`)).toContain(
      lambda('report').Properties.Environment.Variables.NODE_EXTRA_CA_CERTS,
    );
  });

  it('can be the example that comes with the project', () => {
    expect(loadDeployableConfig(join(PROJECT, 'driftwall.yaml')).targets).toHaveLength(1);
  });
});
