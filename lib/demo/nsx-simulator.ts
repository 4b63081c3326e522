import { randomUUID } from 'node:crypto';
import { groupBy } from '../collections.ts';
import { collectionOf, kindAt, spaceOf, stepsOf } from '../platforms/nsx-t/paths.ts';
import type { SimulatedReply, SimulatedRequest, Simulator } from './serve.ts';

export type Body = Record<string, unknown>;

/** All that a simulated NSX Manager holds. */
export interface Manager {
  credentials: { username: string; password: string };
  /** Objects of the Policy API by path. A policy's rules are objects of their own. */
  objects: Map<string, Body>;
  vms: Body[];
  vifs: Body[];
  /** Lists that NSX works out by itself, such as a group's effective members, by path. */
  realized?: Record<string, unknown[]>;
  /** What the account's role may not read. */
  forbidden?: RegExp;
  pageSize?: number;
}

const POLICY_API = '/policy/api/v1';
const SECTIONS = '/api/v1/firewall/sections';
const SPACE = /^(?:\/global-infra|\/infra|\/orgs\/default\/projects\/[^/]+\/infra)$/;

function json(body: unknown, status = 200): SimulatedReply {
  return { status, headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) };
}

const REFUSED = json(
  { error_code: 403, error_message: 'The credentials were incorrect or the account specified has been locked.' },
  403,
);
const FORBIDDEN = json({ error_code: 401, error_message: 'User is not authorized to perform this operation.' }, 403);
const NOT_FOUND = json({ httpStatus: 'NOT_FOUND', error_code: 500090, error_message: 'No such object.' }, 404);

/** Answers the reads of the NSX API from `manager` as it is now. It takes session and basic logins. */
export function simulateNsx(manager: Manager): { simulator: Simulator; endSessions(): void } {
  const { username, password } = manager.credentials;
  const basic = `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
  const sessions = new Map<string, string>();
  const read = readerOf(manager);

  function logIn(form: URLSearchParams): SimulatedReply {
    if (form.get('j_username') !== username || form.get('j_password') !== password) return REFUSED;
    const [cookie, token] = [`JSESSIONID=${randomUUID()}`, randomUUID()];
    sessions.set(cookie, token);
    return { headers: { 'Set-Cookie': `${cookie}; Path=/; HttpOnly`, 'X-XSRF-TOKEN': token } };
  }

  function simulator({ method, url, headers, body }: SimulatedRequest): SimulatedReply {
    if (method === 'POST' && url.pathname === '/api/session/create') return logIn(new URLSearchParams(body));
    const token = sessions.get(headers.cookie ?? '');
    if (headers.authorization !== basic && (!token || token !== headers['x-xsrf-token'])) return REFUSED;
    if (method === 'GET') return manager.forbidden?.test(url.pathname) ? FORBIDDEN : read(url);
    if (url.pathname !== '/api/session/destroy') return { status: 405 };
    sessions.delete(headers.cookie ?? '');
    return {};
  }

  return { simulator, endSessions: () => sessions.clear() };
}

function ofLayer(asked: string | null): (section: unknown) => boolean {
  return (section) => ((section as Body).section_type ?? 'LAYER3') === (asked ?? 'LAYER3');
}

/** The object, or the space, directly above a path. */
function holderOf(path: string): string {
  return kindAt(path) ? (stepsOf(path).at(-2)?.path ?? spaceOf(path)) : collectionOf(collectionOf(path));
}

/** `type_filter` lists kinds, and `filter` is `Type-` and a regular expression. With neither, a tree has no children. */
function kindsAskedFor(query: URLSearchParams): RegExp {
  const pattern = query
    .get('filter')
    ?.replace(/^Type-$/, '.*')
    .replace(/^Type-/, '');
  return new RegExp(`^(?:${pattern ?? query.get('type_filter')?.replaceAll(';', '|') ?? ''})$`);
}

function readerOf({ objects, vms, vifs, realized = {}, pageSize = 1000 }: Manager): (url: URL) => SimulatedReply {
  const paths = [...objects.keys()];
  const byList = groupBy(paths, collectionOf);
  const byParent = groupBy(paths, holderOf);
  const listed = (path: string): unknown[] => (byList.get(path) ?? []).map((each) => objects.get(each));
  const exists = (path: string): boolean => objects.has(path) || byParent.has(path);
  const inventory: Record<string, unknown[]> = {
    '/api/v1/fabric/virtual-machines': vms,
    '/api/v1/fabric/vifs': vifs,
    '/infra/realized-state/virtual-machines': vms,
    '/infra/realized-state/enforcement-points/default/vifs': vifs,
    ...realized,
  };

  function childrenOf(parent: string, kinds: RegExp): Body[] {
    return (byParent.get(parent) ?? []).flatMap((path) => {
      const body = objects.get(path);
      const kind = kindAt(path)?.name ?? String(body?.resource_type);
      if (!kinds.test(kind)) return [];
      return { resource_type: `Child${kind}`, [kind]: { ...body, children: childrenOf(path, kinds) } };
    });
  }

  function page(items: readonly unknown[], query: URLSearchParams): SimulatedReply {
    const start = Number.parseInt(query.get('cursor') ?? '0', 36);
    const end = start + pageSize;
    return json({
      results: items.slice(start, end),
      result_count: start === 0 ? items.length : undefined,
      cursor: end < items.length ? end.toString(36) : undefined,
    });
  }

  return ({ pathname, searchParams: query }) => {
    const path = decodeURIComponent(pathname.replace(POLICY_API, ''));
    const body = objects.get(path);
    const items = inventory[path];
    if (items) return page(path === SECTIONS ? items.filter(ofLayer(query.get('type'))) : items, query);
    if (body?.members && query.get('system_owned') !== 'true') {
      const members = (body.members as string[]).filter((member) => objects.get(member)?._create_user !== 'system');
      return json({ ...body, members });
    }
    if (SPACE.test(path) && exists(path)) {
      return json({
        resource_type: 'Infra',
        path,
        children: childrenOf(path, kindsAskedFor(query)),
      });
    }
    if (body)
      return json(String(body.resource_type).endsWith('Policy') ? { ...body, rules: listed(`${path}/rules`) } : body);
    const isList = byList.has(path) || (kindAt(`${path}/id`) && exists(holderOf(`${path}/id`)));
    return isList ? page(listed(path), query) : NOT_FOUND;
  };
}
