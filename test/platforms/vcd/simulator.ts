import { XMLBuilder } from 'fast-xml-parser';
import type { SimulatedReply, SimulatedRequest, Simulator } from '../../../lib/demo/serve.ts';

export const API_TOKEN = 'marker-vcd-api-token';
export const LOGIN = { username: 'auditor', password: 'marker-vcd-password' };

/** XML is given as objects whose attributes start with `@`, or as text. */
export interface VcdEstate {
  org: string;
  versions?: string[];
  /** Sends fewer items to a page than were asked for. */
  pageSize?: number;
  /** Query records, by type. */
  records: Record<string, object[] | string>;
  /** By path under /api. */
  xml: Record<string, object | string>;
  /** By path under /cloudapi/1.0.0, then `?` and the filter if it needs one. An array is a paged list. */
  json: Record<string, object>;
}

const builder = new XMLBuilder({ ignoreAttributes: false, attributeNamePrefix: '@', suppressBooleanAttributes: false });
const RECORDS = {
  vApp: 'VAppRecord',
  vm: 'VMRecord',
  orgVdcNetwork: 'OrgVdcNetworkRecord',
  edgeGateway: 'EdgeGatewayRecord',
};
const ADMIN_QUERIES = { adminVApp: 'vApp', adminVM: 'vm' };
const TYPED_IN = ['sourceFirewallIpAddresses', 'destinationFirewallIpAddresses', 'rawPortProtocols'];
const FORBIDDEN = 'ACCESS_TO_RESOURCE_IS_FORBIDDEN';

function xml(document, status = 200): SimulatedReply {
  const body = typeof document === 'string' ? document : builder.build(document);
  return { status, headers: { 'content-type': 'application/*+xml' }, body };
}

function json(body, status = 200): SimulatedReply {
  return { status, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
}

/** Cloud Director, after go-vcloud-director. What does not exist answers 403. */
export function simulateVcd(estate: VcdEstate): { simulator: Simulator; endSessions(): void } {
  const { org, versions = ['36.0', '37.0', '38.1', '39.1'] } = estate;
  const isSystem = org === 'System';
  const sessions = new Set<string>();

  function newSession() {
    const token = `marker-vcd-session-${crypto.randomUUID()}`;
    sessions.add(token);
    return token;
  }

  function logIn({ url: { pathname }, headers, body }: SimulatedRequest): SimulatedReply {
    if (pathname === (isSystem ? '/oauth/provider/token' : `/oauth/tenant/${org}/token`)) {
      const isValid = body === `grant_type=refresh_token&refresh_token=${API_TOKEN}`;
      return isValid ? json({ access_token: newSession() }) : json({ error: 'invalid_grant' }, 400);
    }
    if (headers.authorization !== `Basic ${btoa(`${LOGIN.username}@${org}:${LOGIN.password}`)}`) return { status: 401 };
    if (pathname === '/api/sessions') return { headers: { 'x-vcloud-authorization': newSession() } };
    if (pathname !== `/cloudapi/1.0.0/sessions${isSystem ? '/provider' : ''}`) return { status: 401 };
    return { headers: { 'X-VMWARE-VCLOUD-ACCESS-TOKEN': newSession() } };
  }

  function pageOf(items, query) {
    const page = Number(query.get('page') ?? 1);
    const pageSize = Math.min(Number(query.get('pageSize') ?? 25), estate.pageSize ?? 128);
    return { page, pageSize, values: items.slice((page - 1) * pageSize, page * pageSize) };
  }

  function runQuery(query) {
    const asked = query.get('type');
    const type = (isSystem && ADMIN_QUERIES[asked]) || asked;
    const records = isSystem && Object.values(ADMIN_QUERIES).includes(asked) ? [] : (estate.records[type] ?? []);
    if (typeof records === 'string') return xml(records);
    const { page, pageSize, values } = pageOf(records, query);
    const element = `${type === asked ? '' : 'Admin'}${RECORDS[type]}`;
    return xml({
      QueryResultRecords: {
        '@name': asked,
        '@page': page,
        '@pageSize': pageSize,
        '@total': records.length,
        [element]: values,
      },
    });
  }

  /** NSX's own lists have no page numbers and no total. */
  function cursorPage(items, query) {
    const start = Number(atob(query.get('cursor') ?? btoa('0')));
    const end = start + pageOf(items, query).pageSize;
    const reply = json({ values: items.slice(start, end) });
    const next = `https://vcd.invalid/next?cursor=${encodeURIComponent(btoa(`${end}`))}`;
    if (end < items.length) reply.headers.link = `<${next}>;rel="nextPage";type="application/json"`;
    return reply;
  }

  /** Only the 2.0.0 path tells what was typed into a rule, and it says `active` for `enabled`. */
  function edgeRules(lists, root) {
    const spelled = ({ enabled, ...rule }) =>
      root === '2.0.0'
        ? { ...Object.fromEntries(TYPED_IN.map((key) => [key, null])), active: enabled, ...rule }
        : { enabled, ...Object.fromEntries(Object.entries(rule).filter(([key]) => !TYPED_IN.includes(key))) };
    return Object.fromEntries(Object.entries(lists).map(([name, rules]) => [name, rules?.map(spelled) ?? null]));
  }

  function readJson(root, path, query, version) {
    const isEdgeRules = /^edgeGateways\/.+\/firewall\/rules$/.test(path);
    if (root === '2.0.0' && !(isEdgeRules && version >= 38.1)) return json({ minorErrorCode: 'NOT_FOUND' }, 404);
    if (Number(query.get('pageSize')) > (path === 'orgVdcNetworks' ? 32 : 128)) {
      return json({ minorErrorCode: 'BAD_REQUEST', message: 'pageSize is too large' }, 400);
    }
    const found = estate.json[query.has('filter') ? `${path}?${query.get('filter')}` : path];
    if (!found) return json({ minorErrorCode: FORBIDDEN, message: 'No right, or no such entity.' }, 403);
    if (isEdgeRules) return json(edgeRules(found, root));
    if (!Array.isArray(found)) return json(found);
    if (path.endsWith('/nat/rules')) return cursorPage(found, query);
    const items = version < 39 ? found.map(({ deploymentMode: _, ...item }) => item) : found;
    return json({ resultTotal: found.length, ...pageOf(items, query) });
  }

  const simulator: Simulator = (request) => {
    const { method, url, headers } = request;
    if (url.pathname === '/api/versions') {
      return xml({ SupportedVersions: { VersionInfo: versions.map((Version) => ({ Version })) } });
    }
    const [, media, version] = /^application\/(.+);version=(.+)$/.exec(headers.accept) ?? [];
    if (!versions.includes(version)) return { status: 406 };
    if (method === 'POST') return logIn(request);
    const token = headers['x-vcloud-authorization'] ?? headers.authorization?.replace('Bearer ', '');
    if (!sessions.has(token)) return { status: 401 };
    if (method === 'DELETE') return { status: sessions.delete(token) && 204 };
    const [, api, root, path] = /^\/(api|cloudapi\/([12]\.0\.0))\/(.*)$/.exec(decodeURIComponent(url.pathname)) ?? [];
    if (!api) return { status: 404 };
    if (media !== (api === 'api' ? '*+xml' : 'json')) return { status: 406 };
    if (api !== 'api') return readJson(root, path, url.searchParams, Number.parseFloat(version));
    if (path === 'query') return runQuery(url.searchParams);
    return estate.xml[path] ? xml(estate.xml[path]) : xml({ Error: { '@minorErrorCode': FORBIDDEN } }, 403);
  };
  return { simulator, endSessions: () => sessions.clear() };
}
