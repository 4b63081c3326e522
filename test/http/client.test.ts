import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openSession } from '../../lib/http/session.ts';
import { MOST_REPLY_BYTES } from '../../lib/http/transport.ts';
import { certificateFor } from '../support/certificate.ts';
import { serving } from '../support/check.ts';
import { relay } from '../support/relay.ts';
import { clientFor, pin, proxying, servingTls } from './support.ts';

const SECRET = { Authorization: 'Basic MARKER' };

describe.each(['directly', 'through a proxy'])('TLS, %s', async (way) => {
  async function connect(url, tls) {
    if (way === 'directly') return clientFor(url, { tls });
    const proxy = await proxying();
    onTestFinished(() => expect(proxy.tunnels).toContain(new URL(url).host));
    return clientFor(url, { tls, proxy: proxy.url });
  }

  const [own, other, named] = await Promise.all([
    certificateFor(),
    certificateFor(),
    certificateFor('nsx.example.test'),
  ]);

  it.each([
    ['its authority', own, { ca: own.cert }],
    ['its fingerprint', named, { fingerprint: pin(named) }],
    ['its authority and name', named, { ca: named.cert, servername: 'nsx.example.test' }],
  ])('trusts a manager by %s, request after request', async (_, certificate, tls) => {
    const client = await connect((await servingTls(certificate)).url, tls);
    const replies = await Promise.all([1, 2, 3].map(() => client.send({ path: '/' })));
    expect([...replies, await client.send({ path: '/' })].map(({ text }) => text)).toEqual(['ok', 'ok', 'ok', 'ok']);
  });

  it.each([
    ['no authority', own, {}, /not trusted.*tls\.ca/],
    ['another authority', own, { ca: other.cert }, /not trusted/],
    ['another fingerprint', own, { fingerprint: pin(other) }, /does not match tls\.fingerprint/],
    ['another name', named, { ca: named.cert }, /another name/],
  ])('sends nothing to a manager with %s', async (_, certificate, tls, message) => {
    vi.stubEnv('NODE_TLS_REJECT_UNAUTHORIZED', '0');
    onTestFinished(vi.unstubAllEnvs);
    const { url, requests } = await servingTls(certificate);
    await expect((await connect(url, tls)).send({ path: '/', headers: SECRET })).rejects.toThrow(message);
    expect(requests).toEqual([]);
  });

  it('presents a client certificate', async () => {
    const { url, requests } = await servingTls(own, { requestCert: true, ca: other.cert });
    await (await connect(url, { fingerprint: pin(own), certificate: other.cert, key: other.key })).send({
      path: '/',
    });
    expect(requests).toEqual([other.fingerprint]);
  });
});

describe('the HTTP client', () => {
  it('reaches only its own URL, whatever a path or the proxy variables say', async () => {
    const [manager, elsewhere] = [await serving(() => ({})), await serving(() => ({}))];
    vi.stubEnv('HTTP_PROXY', elsewhere.url);
    onTestFinished(vi.unstubAllEnvs);
    for (const path of [
      `${elsewhere.url}/a`,
      `//${new URL(elsewhere.url).host}/a`,
      `@${new URL(elsewhere.url).host}/a`,
    ]) {
      await clientFor(manager.url).send({ path, headers: SECRET });
    }
    expect([manager.requests.length, elsewhere.requests.length]).toEqual([3, 0]);
  });

  it('keeps the path of its URL, and sends a query as text', async () => {
    const { url, requests } = await serving(() => ({}));
    const query = { '~action': 'a b&c=d#é+', page: 0, cursor: undefined };
    await clientFor(`${url}/behind/proxy/`).send({ method: 'POST', path: '/api/list', query, body: 'é' });
    const [{ url: asked, headers, body }] = requests;
    expect(asked.pathname + asked.search).toBe('/behind/proxy/api/list?~action=a%20b%26c%3Dd%23%C3%A9%2B&page=0');
    expect([headers['content-length'], body]).toEqual(['2', 'é']);
  });

  it.each([
    ['a zipped reply', gzipSync('é'), 'é'],
    ['an empty reply that is labelled as zipped', '', ''],
  ])('reads %s', async (_, body, text) => {
    const { url } = await serving(() => ({ headers: { 'content-encoding': 'gzip' }, body }));
    expect(await clientFor(url).send({ path: '/' })).toMatchObject({ text });
  });

  it.each([
    ['is cut off', (response) => response.socket.destroy(), 'was cut off'],
    ['stalls', () => undefined, 'stalled'],
  ])('fails when a zipped reply %s', async (_, interrupt, message) => {
    const faulty = await relay(undefined, ({ response }) => {
      response.writeHead(200, { 'content-encoding': 'gzip' });
      response.write(gzipSync('{"results": []}').subarray(0, -8), () => interrupt(response));
    });
    onTestFinished(faulty.close);
    const client = clientFor(faulty.url, { timeoutSeconds: 1 });
    await expect(client.send({ path: '/', once: true })).rejects.toThrow(message);
  });

  it('sends nothing when a token could end its header', async () => {
    const { url, requests } = await serving(() => ({}));
    const sending = clientFor(url).send({ path: '/', headers: { Authorization: 'MARKER\r\nX-Other: 1' } });
    await expect(sending).rejects.toThrow(/^The token for [\d.:]+ holds a character that no token has/);
    expect(requests).toEqual([]);
  });

  it('throws errors that hold nothing of the request or the reply', async () => {
    const { url } = await serving(() => ({ status: 500, body: 'MARKER' }));
    const error = await clientFor(url)
      .send({ method: 'POST', path: '/', headers: SECRET, body: 'MARKER' })
      .catch((thrown) => thrown);
    expect(error.message).toContain('POST / answered 500');
    expect(inspect(error, { depth: null }) + JSON.stringify(error)).not.toContain('MARKER');
  });

  it('gives up on all queued requests once a manager has stalled', async () => {
    const silent = await relay(undefined, () => undefined);
    onTestFinished(silent.close);
    const client = clientFor(silent.url, { timeoutSeconds: 0.3, concurrency: 2 });
    const results = await Promise.allSettled(Array.from({ length: 20 }, () => client.send({ path: '/' })));
    expect(results.map(({ reason }) => reason.message)).toEqual(results.map(() => expect.stringContaining('stalled')));
    expect(silent.count()).toBeLessThanOrEqual(2);
  });

  it('says so when nothing listens', async () => {
    const gone = await serving(() => ({}));
    await gone.close();
    await expect(clientFor(gone.url).send({ path: '/' })).rejects.toThrow(
      /Could not connect to 127\.0\.0\.1:\d+ \(ECONNREFUSED\)/,
    );
  });

  it('counts unzipped bytes against the limit', async () => {
    const megabyte = gzipSync(Buffer.alloc(2 ** 20));
    const body = Buffer.concat(Array(MOST_REPLY_BYTES / 2 ** 20 + 1).fill(megabyte));
    const { url } = await serving(() => ({ headers: { 'content-encoding': 'gzip' }, body }));
    await expect(clientFor(url).send({ path: '/' })).rejects.toThrow('larger than the limit of 256 MB');
  });

  it('stops at the deadline of the run', async () => {
    const { url } = await serving(() => ({}));
    await expect(clientFor(url, { deadline: AbortSignal.abort() }).send({ path: '/' })).rejects.toThrow(
      'ran out of time',
    );
  });
});

describe('retries', () => {
  /** Answers `first` to the first request. `gaps` are the milliseconds between requests. */
  async function limiting(first) {
    const times = [];
    const { url } = await serving(() => (times.push(performance.now()) === 1 ? first : {}));
    return { url, gaps: () => times.slice(1).map((time, index) => time - times[index]) };
  }

  it.each([
    ['seconds', { 'retry-after': '1' }],
    [
      "a date on the manager's own clock",
      { 'retry-after': 'Mon, 01 Jan 2001 00:00:01 GMT', date: 'Mon, 01 Jan 2001 00:00:00 GMT' },
    ],
  ])('wait as long as Retry-After says, in %s', async (_, headers) => {
    const { url, gaps } = await limiting({ status: 429, headers });
    await clientFor(url).send({ path: '/' });
    expect(gaps()[0]).toBeGreaterThan(990);
  });

  it('stop waiting at the deadline of the run', async () => {
    const { url } = await limiting({ status: 503, headers: { 'retry-after': '3600' } });
    const client = clientFor(url, { deadline: AbortSignal.timeout(300) });
    await expect(client.send({ path: '/' })).rejects.toThrow('ran out of time');
  }, 20_000);

  it('count against the limit on requests a second', async () => {
    const { url } = await limiting({ status: 503 });
    const startedAt = performance.now();
    await clientFor(url, { perSecond: 1 }).send({ path: '/' });
    expect(performance.now() - startedAt).toBeGreaterThan(990);
  });
});

it('shares one new login among all requests whose session has lapsed', async () => {
  let valid = 0;
  let logins = 0;
  const { url } = await serving(({ headers }) => ({ status: headers.session === `${valid}` ? 200 : 401 }));
  const session = await openSession(clientFor(url), { logIn: async () => ({ session: `${(valid = ++logins)}` }) });
  valid = -1;
  await Promise.all(Array.from({ length: 12 }, () => session.send({ path: '/' })));
  expect(logins).toBe(2);
});
