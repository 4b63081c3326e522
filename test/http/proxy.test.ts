import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, it } from 'vitest';
import { hasStatus } from '../../lib/http/failure.ts';
import { proxyFromEnvironment } from '../../lib/http/proxy.ts';
import { scenario } from '../platforms/nsx-v/scenario.ts';
import { check, driftIn, serving } from '../support/check.ts';
import { clientFor, proxying } from './support.ts';

async function closedPort() {
  const gone = await serving(() => ({}));
  await gone.close();
  return gone.url;
}

describe("a target's proxy", () => {
  it('carries a whole check, with its login', async () => {
    const { url, tunnels } = await proxying('ops:p@ss');
    const target = { proxy: url.replace('//', '//ops:p%40ss@') };
    const report = await check({ ...scenario, simulator: scenario.start(true).simulator, target });
    expect(report.problems).toEqual([]);
    expect(driftIn(report)).not.toEqual([]);
    expect(tunnels).not.toEqual([]);
  });

  it.each([
    ['wants another login', async () => (await proxying('ops:right')).url, /refused the connection \(407\)/],
    ['is down', closedPort, /Could not connect to the proxy 127\.0\.0\.1:\d+ \(ECONNREFUSED\)/],
  ])('is named, and its login is not, when it %s', async (_, start, message) => {
    const manager = await serving(() => ({}));
    const client = clientFor(manager.url, { proxy: (await start()).replace('//', '//ops:MARKER@') });
    const error = await client.send({ path: '/', once: true }).catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain('MARKER');
    expect([hasStatus(error, 407), manager.requests]).toEqual([false, []]);
  });

  it('is given up on when it never answers, and its connection is closed', async () => {
    const silent = createServer((socket) => socket.resume());
    await once(silent.listen(0, '127.0.0.1'), 'listening');
    const proxy = `http://127.0.0.1:${silent.address().port}`;
    const client = clientFor((await serving(() => ({}))).url, { proxy, timeoutSeconds: 0.3 });
    await expect(client.send({ path: '/' })).rejects.toThrow(/never answered.*"proxy"/);
    client.close();
    await once(silent.close(), 'close');
  });

  it('says when it cannot reach the manager', async () => {
    const client = clientFor(await closedPort(), { proxy: (await proxying()).url });
    await expect(client.send({ path: '/', once: true })).rejects.toThrow('could not reach the server (500)');
  });
});

describe('the proxy variables', () => {
  it.each([
    ['', 'https://s3.amazonaws.com', true],
    ['*', 'https://s3.amazonaws.com', false],
    ['localhost, AmazonAWS.com', 'https://s3.amazonaws.com', false],
    ['.amazonaws.com', 'https://s3.amazonaws.com', false],
    ['*.amazonaws.com', 'https://s3.amazonaws.com', false],
    ['aws.com', 'https://s3.amazonaws.com', true],
    ['hooks.test:443', 'https://hooks.test', false],
    ['hooks.test:8443', 'https://hooks.test', true],
    ['10.0.0.0/8', 'https://10.1.2.3', false],
    ['10.0.0.0/8,10.0.0.0/99', 'https://11.1.2.3', true],
    ['fd00::/8', 'https://[fd00::1]', false],
    ['::1', 'https://[::1]:8443', false],
    ['', 'http://127.0.0.1', false],
  ])('with NO_PROXY=%s, send %s through the proxy: %s', (NO_PROXY, url, isProxied) => {
    const proxy = proxyFromEnvironment(url, { https_proxy: 'proxy.test:3128', NO_PROXY });
    expect(proxy).toBe(isProxied ? 'http://proxy.test:3128' : undefined);
  });

  it('are not repeated when they make no sense', () => {
    const choose = () => proxyFromEnvironment('https://hooks.test', { HTTPS_PROXY: 'socks5://ops:MARKER@proxy.test' });
    expect(choose).toThrow(/^HTTPS_PROXY must be a URL(?!.*MARKER)/);
  });
});
