import type { SimulatedReply, Simulator } from '../../../lib/demo/serve.ts';

export const REFRESH_TOKEN = 'marker-vra-refresh-token';

/** Objects as the API spells them. A deployment holds its `lastRequest` and `resources`. */
export interface VraEstate {
  deployments: object[];
  projects: object[];
  blueprints: object[];
  /** The cap on `$top`. */
  pageSize?: number;
  /** `expand=resources` is ignored. */
  withoutSummaries?: boolean;
  /** The list of projects has no `totalElements`. */
  withoutTotal?: boolean;
  /** It is version 9, with this organisation. */
  org?: string;
}

const COLLECTIONS = {
  '/deployment/api/deployments': ['deployments', '2020-08-25'],
  '/iaas/api/projects': ['projects', '2021-07-15'],
  '/blueprint/api/blueprints': ['blueprints', '2019-09-12'],
};

function json(body: unknown, status = 200): SimulatedReply {
  return { status, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
}

/** Aria Automation 8, after the API descriptions in vra-sdk-go. */
export function simulateVra(estate: VraEstate): { simulator: Simulator; endSessions(): void } {
  const sessions = new Set<string>();

  function page(items, query, shown = (item) => item) {
    const skip = Number(query.get('$skip'));
    const size = Math.min(Number(query.get('$top') ?? 20), estate.pageSize ?? 200);
    const content = items.slice(skip, skip + size).map(shown);
    const totalElements = estate.withoutTotal && items === estate.projects ? undefined : items.length;
    return json({ content, totalElements, numberOfElements: content.length });
  }

  function expanded({ lastRequest, resources, ...item }, query) {
    const expand = query.getAll('expand').flatMap((names) => names.split(','));
    const hasSummaries = expand.includes('resources') && !estate.withoutSummaries;
    return {
      ...item,
      ...(expand.includes('lastRequest') && { lastRequest }),
      ...(hasSummaries && { resources: resources?.map((resource) => ({ ...resource, properties: {} })) }),
    };
  }

  function newSession() {
    const token = `marker-vra-session-${crypto.randomUUID()}`;
    sessions.add(`Bearer ${token}`);
    return token;
  }

  function logInTo8(path, body) {
    if (path !== '/iaas/api/login') return { status: 404 };
    if (JSON.parse(body).refreshToken !== REFRESH_TOKEN)
      return json({ message: 'Invalid token', statusCode: 400 }, 400);
    return json({ tokenType: 'Bearer', token: newSession() });
  }

  function logInTo9(path, headers, body) {
    if (!/^\/tm\/oauth\/(provider|tenant\/[^/]+)\/token$/.test(path)) return { status: 404 };
    if (headers['content-type'] !== 'application/x-www-form-urlencoded') return { status: 415 };
    const form = new URLSearchParams(body);
    if (form.get('grant_type') !== 'refresh_token') return json({ error: 'unsupported_grant_type' }, 400);
    const own = estate.org === 'System' ? 'provider' : `tenant/${estate.org}`;
    const isValid = form.get('refresh_token') === REFRESH_TOKEN && decodeURI(path) === `/tm/oauth/${own}/token`;
    return isValid ? json({ access_token: newSession(), token_type: 'Bearer' }) : json({ error: 'invalid_grant' }, 400);
  }

  const simulator: Simulator = ({ method, url: { pathname, searchParams: query }, headers, body }) => {
    if (method === 'POST') return estate.org ? logInTo9(pathname, headers, body) : logInTo8(pathname, body);
    if (!sessions.has(headers.authorization)) return { status: 401 };
    const [, path, id, child] = /^(\/\w+\/api\/\w+)(?:\/([^/]+)(?:\/(resources))?)?$/.exec(pathname) ?? [];
    const [name, apiVersion] = COLLECTIONS[path] ?? [];
    if (method !== 'GET' || !name) return { status: 404 };
    if (query.get('apiVersion') !== apiVersion) return { status: 400 };
    if (!id) return page(estate[name], query, ({ content: _, ...item }) => expanded(item, query));
    const item = estate[name].find((candidate) => candidate.id === id);
    if (!item) return { status: 404 };
    return child ? page(item.resources, query) : json(expanded(item, query));
  };
  return { simulator, endSessions: () => sessions.clear() };
}
