import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { describeError } from '../../lib/errors.ts';
import { traceTo } from '../../lib/trace.ts';
import { proxying, servingTls } from '../http/support.ts';
import { scenario } from '../platforms/nsx-v/scenario.ts';
import { certificateFor } from '../support/certificate.ts';
import { folderWith, serving, targetFor } from '../support/check.ts';
import { builtCommandLine } from '../support/command-line.ts';

const driftwall = await builtCommandLine();

/** A check whose Slack URL is in Secrets Manager. Both are served over TLS, and the environment names a proxy. */
async function company() {
  const certificate = await certificateFor();
  const [manager, proxy, slack] = [
    await serving(scenario.start(true).simulator),
    await proxying(),
    await servingTls(certificate),
  ];
  const aws = await servingTls(certificate, {}, JSON.stringify({ SecretString: `${slack.url}/MARKER?sig=MARKER` }));
  const targets = [targetFor(scenario.kind, manager.url, scenario.credentials)];
  const cwd = await folderWith({
    'driftwall.yaml': stringify({ targets, notify: { slack: { secret: 'slack' } } }),
    'main.tfstate': scenario.state,
    'ca.pem': certificate.cert,
  });
  const variables = { AWS_ENDPOINT_URL: aws.url, NODE_EXTRA_CA_CERTS: join(cwd, 'ca.pem'), https_proxy: proxy.url };
  const run = (args, no_proxy = 'none.test') =>
    driftwall(args, { cwd, env: { ...scenario.credentials, ...variables, no_proxy } });
  return { manager, proxy, slack, aws, run };
}

describe('HTTPS_PROXY', () => {
  it('carries calls to AWS and to webhooks, unless NO_PROXY names them, and never those to a manager', async () => {
    const { proxy, slack, aws, run } = await company();
    const [awsHost, slackHost] = [aws, slack].map(({ url }) => new URL(url).host);
    expect(await run(['check'])).toMatchObject({ code: 2, stderr: '' });
    expect(proxy.tunnels).toEqual([awsHost, slackHost]);
    await run(['check'], awsHost);
    await run(['check'], slackHost);
    expect([proxy.tunnels.slice(2), slack.requests.length]).toEqual([[slackHost, awsHost], 3]);
  });
});

describe('--verbose', () => {
  it('shows every request on standard error, and no secret', async () => {
    const { manager, slack, aws, run } = await company();
    const { stdout, stderr } = await run(['check', '--verbose', '--format', 'json']);
    const lines = stderr.trimEnd().split('\n');
    expect(lines.filter((line) => !/^(?:GET|POST) .+ → \d{3} in \d+ ms$/.test(line))).toEqual([]);
    expect(lines.filter((line) => line.includes(manager.url))).toHaveLength(manager.requests.length);
    expect(stderr).toContain(`POST ${aws.url}/ secretsmanager.GetSecretValue → 200`);
    expect(stderr).toContain('POST notify.slack → 200');
    for (const secret of ['MARKER', slack.url, scenario.credentials.password]) expect(stderr).not.toContain(secret);
    expect(JSON.parse(stdout).status).toBe('findings');
  });

  it('is offered by commands at every depth', async () => {
    expect((await driftwall(['policy', 'test', '--help'])).stdout).toContain('--verbose');
  });

  it('shows the stack of an unexpected error, but not its message', () => {
    const lines = [];
    traceTo((line) => lines.push(line));
    onTestFinished(() => traceTo(undefined));
    describeError(new TypeError('MARKER\n    at MARKER (input)'));
    expect(lines.slice(0, 2)).toEqual(['Unexpected TypeError', expect.stringContaining('verbose.test.ts')]);
    expect(lines.join()).not.toContain('MARKER');
  });
});
