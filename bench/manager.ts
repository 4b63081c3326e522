import { setTimeout as sleep } from 'node:timers/promises';
import axios from 'axios';
import { type Simulator, serve } from '../lib/demo/serve.ts';

const LATENCY_MS = 20;

/** Serves a simulator with a manager's latency, and counts what each run asks of it. */
export async function serveManager(simulator: Simulator) {
  let bytes = 0;
  const served = await serve(async (request) => {
    const [reply] = await Promise.all([simulator(request), sleep(LATENCY_MS)]);
    bytes += Buffer.byteLength(reply.body ?? '');
    return reply;
  });
  return {
    ...served,
    /** The requests and bytes since the last call. */
    takeTraffic() {
      const requests = served.requests
        .splice(0)
        .map(({ method, url, headers, body }) => ({ method, path: url.pathname + url.search, headers, body }));
      const traffic = { requests, bytes };
      bytes = 0;
      return traffic;
    },
  };
}

/** Answers a repeated GET from memory, so that the simulator's own work is not measured. */
export function remembering(simulator: Simulator): Simulator {
  const replies = new Map();
  return (request) => {
    if (request.method !== 'GET') return simulator(request);
    if (!replies.has(request.url.href)) replies.set(request.url.href, simulator(request));
    return replies.get(request.url.href);
  };
}

/**
 * Answers every request as it was first answered, whatever the times in it. A vCenter's page tokens work only once, so
 * nothing else could serve the same replies again.
 */
export function replaying(simulator: Simulator): Simulator {
  const replies = new Map();
  return (request) => {
    const key = `${request.method} ${request.url.href} ${request.body.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, '')}`;
    if (!replies.has(key)) replies.set(key, simulator(request));
    return replies.get(key);
  };
}

/** Passes each request on to a real server on loopback. */
export function forwardingTo(baseURL: string, httpsAgent = undefined): Simulator {
  const client = axios.create({ baseURL, httpsAgent, proxy: false, responseType: 'text', validateStatus: null });
  return async ({ method, url, headers: { host: _, ...headers }, body }) => {
    const reply = await client.request({ method, url: url.pathname + url.search, headers, data: body || undefined });
    return { status: reply.status, headers: { 'set-cookie': reply.headers['set-cookie'] ?? [] }, body: reply.data };
  };
}
