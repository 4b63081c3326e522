import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Simulator } from '../../../lib/demo/serve.ts';

export const TOKEN = 'reader-token';
export const FIXTURES = join(import.meta.dirname, 'fixtures');

export const LISTS = {
  Namespace: { apiVersion: 'v1', path: '/api/v1/namespaces' },
  Service: { apiVersion: 'v1', path: '/api/v1/services' },
  NetworkPolicy: { apiVersion: 'networking.k8s.io/v1', path: '/apis/networking.k8s.io/v1/networkpolicies' },
};

export function fixture(name) {
  return JSON.parse(readFileSync(join(FIXTURES, name), 'utf8'));
}

/** The objects in a folder of recorded lists, each with its `kind`. */
export function recorded(folder) {
  return Object.entries(LISTS).flatMap(([kind, { path }]) =>
    fixture(`${folder}/${path.split('/').at(-1)}.json`).items.map((item) => ({ kind, ...item })),
  );
}

function json(status, body) {
  return { status, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
}

export function failure(code, reason, message = reason) {
  return json(code, { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, reason, code });
}

/** An API server that lists `objects`. Like a real one, it may give fewer items than `limit` asks for. */
export function apiServer(objects, { pageSize = 500, accepts = (token) => token === TOKEN } = {}): Simulator {
  const lists = Object.entries(LISTS).map(([kind, list]) => ({
    ...list,
    kind: `${kind}List`,
    items: objects.filter((object) => object.kind === kind).map(({ kind: _, apiVersion: __, ...item }) => item),
  }));
  return ({ method, url, headers }) => {
    if (!headers.authorization) return failure(403, 'Forbidden', 'User "system:anonymous" cannot list resource');
    if (!accepts(headers.authorization.replace(/^Bearer /, ''))) return failure(401, 'Unauthorized');
    const list = lists.find(({ path }) => path === url.pathname);
    if (method !== 'GET' || !list) return failure(403, 'Forbidden');
    const start = Number(atob(url.searchParams.get('continue') ?? ''));
    const end = start + Math.min(Number(url.searchParams.get('limit')) || pageSize, pageSize);
    const { kind, apiVersion, items } = list;
    const more = end < items.length && { continue: btoa(`${end}`), remainingItemCount: items.length - end };
    return json(200, { kind, apiVersion, metadata: { resourceVersion: '1', ...more }, items: items.slice(start, end) });
  };
}
