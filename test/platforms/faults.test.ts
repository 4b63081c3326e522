import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { describe, expect, it } from 'vitest';
import { configSchema } from '../../lib/config/schema.ts';
import { runCheck } from '../../lib/run/run-check.ts';
import { realWorld } from '../../lib/run/world.ts';
import { driftIn, folderWith, serving, targetFor } from '../support/check.ts';
import { relay } from '../support/relay.ts';
import { SCENARIOS } from '../support/scenarios.ts';

const HTML = { 'content-type': 'text/html' };

/** Each takes over one request and all its retries. */
const LASTING_FAULTS = {
  refused: () => ({ status: 403, headers: HTML, body: '<html><body>Forbidden</body></html>' }),
  'a 500': () => ({ status: 500, body: 'Internal Server Error' }),
  reset: ({ response }) => void response.destroy(),
  'a connection cut in half': async ({ response, pass }) => {
    const { status = 200, headers, body = '' } = await pass();
    response.writeHead(status, { ...headers, 'content-length': Buffer.byteLength(body) + 1 });
    response.write(body.slice(0, body.length / 2), () => response.destroy());
  },
  'half a body, sent as whole': async ({ pass }) => {
    const reply = await pass();
    return { ...reply, body: reply.body?.slice(0, reply.body.length / 2) };
  },
  'a login page with status 200': () => ({ headers: HTML, body: '<!DOCTYPE html><html><body>Sign in</body></html>' }),
  'an empty object': () => ({ headers: { 'content-type': 'application/json' }, body: '{}' }),
  'a redirect': ({ elsewhere }) => ({ status: 307, headers: { location: elsewhere.url } }),
  'a body that drips': ({ response }) => {
    const drip = setInterval(() => response.write(' '), 50);
    response.writeHead(200).on('close', () => clearInterval(drip));
  },
  'a page that repeats': ({ previous, pass }) => previous ?? pass(),
};

/** Each strikes once, and the retry goes through. */
const PASSING_FAULTS = {
  429: () => ({ status: 429, headers: { 'retry-after': '0' } }),
  503: () => ({ status: 503 }),
  'a reset': ({ response }) => void response.destroy(),
  'a lapsed session': ({ endSessions, pass }) => {
    endSessions?.();
    return pass();
  },
};

const verdictOf = ({ status, findings }) => ({ status, findings: findings.map(({ id, severity }) => [id, severity]) });

describe.each(SCENARIOS)('$kind behind a faulty relay', (scenario) => {
  /** Runs the drifted scenario once without a fault, then once for each request with `fault` striking it. */
  async function breakEachRequest(fault, { lasts, timeout }) {
    const folder = await folderWith();
    await writeFile(join(folder, 'main.tfstate'), JSON.stringify(scenario.state));
    const elsewhere = await serving(() => ({}));

    const run = async (victim) => {
      const { simulator, endSessions } = scenario.start(true);
      const earlier = new Map();
      let broken;
      const served = await relay(simulator, async (exchange) => {
        const { index, signature, request } = exchange;
        if (index === victim) broken = signature;
        if (index === victim || (lasts && signature === broken)) {
          return fault({ ...exchange, elsewhere, endSessions, previous: earlier.get(request.url.pathname) });
        }
        const reply = await exchange.pass();
        earlier.set(request.url.pathname, reply);
        return reply;
      });
      const target = targetFor(scenario.kind, served.url, scenario.credentials, {
        ...scenario.target,
        timeout: victim < 0 ? 25 : timeout,
      });
      const config = { ...configSchema.parse({ targets: [target] }), folder };
      const request = { id: 'faults', startedAt: new Date().toISOString() };
      const { report } = await runCheck({ config, request, ...realWorld(scenario.credentials) });
      served.close();
      return { report, requests: served.count(), broken: broken?.slice(0, 400) };
    };

    const healthy = await run(-1);
    expect(healthy.report.status).toBe('findings');
    const limit = pLimit(12);
    const runs = await Promise.all(Array.from({ length: healthy.requests }, (_, victim) => limit(() => run(victim))));
    expect(elsewhere.requests).toEqual([]);
    return { healthy: healthy.report, runs };
  }

  it.each(Object.entries(LASTING_FAULTS))(
    'is right or incomplete when any request meets %s',
    async (name, fault) => {
      const timeout = name.includes('drips') ? 1.5 : 25;
      const { healthy, runs } = await breakEachRequest(fault, { lasts: true, timeout });
      const trueDrift = new Set(driftIn(healthy).map(({ id }) => id));
      for (const { report, broken } of runs) {
        if (report.status !== 'incomplete') expect(verdictOf(report), broken).toEqual(verdictOf(healthy));
        expect(
          driftIn(report).filter(({ id }) => !trueDrift.has(id)),
          broken,
        ).toEqual([]);
        expect(JSON.stringify([report.problems, report.warnings]), broken).not.toContain('report this as a bug');
      }
    },
    180_000,
  );

  it.each(Object.entries(PASSING_FAULTS))(
    'rides out %s on any request',
    async (_, fault) => {
      const { healthy, runs } = await breakEachRequest(fault, { lasts: false, timeout: 25 });
      for (const { report, broken } of runs) {
        expect(report.problems, broken).toEqual([]);
        expect(verdictOf(report), broken).toEqual(verdictOf(healthy));
      }
    },
    180_000,
  );
});
