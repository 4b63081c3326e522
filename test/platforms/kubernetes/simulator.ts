import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../../lib/collections.ts';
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

/** The custom resources of network plug-ins, by `apiVersion` and `kind`, as their makers define them. */
export const PLUGINS = {
  'crd.projectcalico.org/v1': { NetworkPolicy: 'networkpolicies', GlobalNetworkPolicy: 'globalnetworkpolicies' },
  'projectcalico.org/v3': { NetworkPolicy: 'networkpolicies', GlobalNetworkPolicy: 'globalnetworkpolicies' },
  'cilium.io/v2': {
    CiliumNetworkPolicy: 'ciliumnetworkpolicies',
    CiliumClusterwideNetworkPolicy: 'ciliumclusterwidenetworkpolicies',
  },
  'crd.antrea.io/v1alpha1': { NetworkPolicy: 'networkpolicies', ClusterNetworkPolicy: 'clusternetworkpolicies' },
  'policy.networking.k8s.io/v1alpha1': {
    AdminNetworkPolicy: 'adminnetworkpolicies',
    BaselineAdminNetworkPolicy: 'baselineadminnetworkpolicies',
  },
  'policy.networking.k8s.io/v1alpha2': { ClusterNetworkPolicy: 'clusternetworkpolicies' },
  'networking.gke.io/v1': { ManagedCertificate: 'managedcertificates' },
};

const CORE_PATHS = Object.values(LISTS).map(({ path }) => path);

/**
 * An API server that lists `objects`. Like a real one, it may give fewer items than `limit` asks for, and it refuses a
 * list that the role lacks before it looks whether the kind exists. `installed` are keys of `PLUGINS`.
 */
export function apiServer(objects, options = {}): Simulator {
  const { pageSize = 500, accepts = (token) => token === TOKEN, hasOldRole = false } = options;
  const isPlugin = ({ apiVersion }) => apiVersion in PLUGINS;
  const { installed = [...new Set(objects.filter(isPlugin).map(({ apiVersion }) => apiVersion))] } = options;
  const lists = [
    ...Object.entries(LISTS).map(([kind, list]) => ({
      ...list,
      kind,
      items: objects
        .filter((object) => object.kind === kind && !isPlugin(object))
        .map(({ kind: _, apiVersion: __, ...item }) => item),
    })),
    ...installed.flatMap((apiVersion) =>
      Object.entries(PLUGINS[apiVersion]).map(([kind, plural]) => ({
        apiVersion,
        kind,
        path: `/apis/${apiVersion}/${plural}`,
        items: objects.filter((object) => object.kind === kind && object.apiVersion === apiVersion),
      })),
    ),
  ];
  const discovery = discoveryOf(lists.filter(({ path }) => path.startsWith('/apis/')));
  return ({ method, url, headers }) => {
    if (!headers.authorization) return failure(403, 'Forbidden', 'User "system:anonymous" cannot list resource');
    if (!accepts(headers.authorization.replace(/^Bearer /, ''))) return failure(401, 'Unauthorized');
    if (method === 'GET' && discovery.has(url.pathname)) return json(200, discovery.get(url.pathname));
    if (method !== 'GET' || (hasOldRole && !CORE_PATHS.includes(url.pathname))) return failure(403, 'Forbidden');
    const list = lists.find(({ path }) => path === url.pathname);
    if (!list) return { status: 404, body: '404 page not found' };
    const start = Number(atob(url.searchParams.get('continue') ?? ''));
    const end = start + Math.min(Number(url.searchParams.get('limit')) || pageSize, pageSize);
    const { kind, apiVersion, items } = list;
    const more = end < items.length && { continue: btoa(`${end}`), remainingItemCount: items.length - end };
    const metadata = { resourceVersion: '1', ...more };
    return json(200, { kind: `${kind}List`, apiVersion, metadata, items: items.slice(start, end) });
  };
}

function discoveryOf(lists) {
  const byVersion = groupBy(lists, ({ apiVersion }) => apiVersion);
  const groups = [...groupBy(byVersion.keys(), (apiVersion) => apiVersion.split('/')[0])].map(([name, versions]) => ({
    name,
    versions: versions.map((groupVersion) => ({ groupVersion, version: groupVersion.split('/')[1] })),
  }));
  const resourceLists = [...byVersion].map(([groupVersion, served]) => {
    const resources = served.map(({ kind, path }) => ({ name: path.split('/').at(-1), kind }));
    return [`/apis/${groupVersion}`, { kind: 'APIResourceList', groupVersion, resources }];
  });
  return new Map([['/apis', { kind: 'APIGroupList', apiVersion: 'v1', groups }], ...resourceLists]);
}
