import { once } from 'node:events';
import { createServer } from 'node:https';
import { createProxy } from 'proxy';
import { onTestFinished } from 'vitest';
import { HttpClient } from '../../lib/http/client.ts';

export const pin = ({ fingerprint }) => fingerprint.replaceAll(':', '');

export function clientFor(url, options = {}) {
  const client = new HttpClient({ url, ...options });
  onTestFinished(() => client.close());
  return client;
}

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** Answers every request with `body`. `requests` holds the fingerprint of each client's certificate. */
export async function servingTls(certificate, options = {}, body = 'ok') {
  const requests = [];
  const server = createServer({ ...certificate, ...options }, (request, response) => {
    requests.push(request.socket.getPeerCertificate().fingerprint256);
    response.end(body);
  });
  return { url: `https://${await listening(server)}`, requests };
}

/** A real proxy, which wants `login` if there is one. `tunnels` holds each `host:port` that it was asked for. */
export async function proxying(login = undefined) {
  const tunnels = [];
  const proxy = createProxy().on('connect', ({ url }) => tunnels.push(url));
  if (login) proxy.authenticate = ({ headers }) => headers['proxy-authorization'] === `Basic ${btoa(login)}`;
  return { url: `http://${await listening(proxy)}`, tunnels };
}
