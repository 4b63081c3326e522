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
    return json({ content, totalElements: items.length, numberOfElements: content.length });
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

  const simulator: Simulator = ({ method, url: { pathname, searchParams: query }, headers, body }) => {
    if (method === 'POST' && pathname === '/iaas/api/login') {
      if (JSON.parse(body).refreshToken !== REFRESH_TOKEN)
        return json({ message: 'Invalid token', statusCode: 400 }, 400);
      const token = `marker-vra-session-${crypto.randomUUID()}`;
      sessions.add(`Bearer ${token}`);
      return json({ tokenType: 'Bearer', token });
    }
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
