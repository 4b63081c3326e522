import { XMLBuilder } from 'fast-xml-parser';
import type { SimulatedReply, SimulatedRequest, Simulator } from '../../../lib/demo/serve.ts';

export const API_TOKEN = 'marker-vcd-api-token';
export const LOGIN = { username: 'auditor', password: 'marker-vcd-password' };

/** XML is given as objects whose attributes start with `@`, or as text. */
export interface VcdEstate {
  org: string;
  versions?: string[];
  /** The cap on `pageSize`. */
  pageSize?: number;
  /** Query records, by type. */
  records: Record<string, object[] | string>;
  /** By path under /api. */
  xml: Record<string, object | string>;
  /** By path under /cloudapi/1.0.0. An array is a paged list. */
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
  const { org, versions = ['36.0', '37.0', '39.1'] } = estate;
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

  function readJson(path, query) {
    const found = estate.json[path];
    if (!found) return json({ minorErrorCode: FORBIDDEN, message: 'No right, or no such entity.' }, 403);
    return json(Array.isArray(found) ? { resultTotal: found.length, ...pageOf(found, query) } : found);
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
    const [, api, path] = /^\/(api|cloudapi\/1\.0\.0)\/(.*)$/.exec(decodeURIComponent(url.pathname)) ?? [];
    if (!api) return { status: 404 };
    if (media !== (api === 'api' ? '*+xml' : 'json')) return { status: 406 };
    if (api !== 'api') return readJson(path, url.searchParams);
    if (path === 'query') return runQuery(url.searchParams);
    return estate.xml[path] ? xml(estate.xml[path]) : xml({ Error: { '@minorErrorCode': FORBIDDEN } }, 403);
  };
  return { simulator, endSessions: () => sessions.clear() };
}
