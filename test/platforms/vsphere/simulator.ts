import { XMLParser, XMLValidator } from 'fast-xml-parser';

export const CREDENTIALS = { username: 'reader@vsphere.local', password: `Tr0ub4dor<&>"'é</password>` };
export const INSTANCE_UUID = '7c1f2a90-55aa-4e0b-9d31-0b6f3e2d8c44';

/** In an estate, a reference is `ref(type, id)`, and `$type` is an element's `xsi:type`. */
export const ref = (type, id) => ({ $ref: type, id });

const SUPERTYPES = {
  StoragePod: 'Folder',
  ClusterComputeResource: 'ComputeResource',
  VirtualApp: 'ResourcePool',
  OpaqueNetwork: 'Network',
  DistributedVirtualPortgroup: 'Network',
  VmwareDistributedVirtualSwitch: 'DistributedVirtualSwitch',
};
const isA = (type, wanted) => type === wanted || SUPERTYPES[type] === wanted;

/** The children of each call, in the order of the vendor's schema. */
const ORDER = {
  Login: ['_this', 'userName', 'password'],
  CreateContainerView: ['_this', 'container', 'type', 'recursive'],
  RetrievePropertiesEx: ['_this', 'specSet', 'options'],
  ContinueRetrievePropertiesEx: ['_this', 'token'],
  QueryEvents: ['_this', 'filter'],
};

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  parseTagValue: false,
  trimValues: false,
  isArray: (name) => ['propSet', 'pathSet', 'objectSet', 'eventTypeId'].includes(name),
});

const escaped = (text) => String(text).replace(/[<>&"\n]/g, (character) => `&#${character.charCodeAt(0)};`);

function element(name, value, xsiType = value?.$type) {
  if (value === undefined) return '';
  if (Array.isArray(value)) return value.map((item) => element(name, item)).join('');
  const typed = xsiType ? ` xsi:type="${xsiType}"` : '';
  if (value.$ref) return `<${name} type="${value.$ref}"${typed}>${escaped(value.id)}</${name}>`;
  if (typeof value !== 'object' || '$text' in value)
    return `<${name}${typed}>${escaped(value.$text ?? value)}</${name}>`;
  return `<${name}${typed}>${children(value)}</${name}>`;
}

function children(value) {
  return Object.entries(value)
    .map(([name, child]) => (name.startsWith('$') ? '' : element(name, child)))
    .join('');
}

/** A property's value says what type it is, and vCenter writes that after a reference's own `type`. */
function typedValue(value) {
  if (value.$ref) return element('val', value, 'ManagedObjectReference');
  if (!Array.isArray(value))
    return element('val', value, value.$type ?? (typeof value === 'object' ? 'DynamicData' : 'xsd:string'));
  const item = value[0]?.$type ?? 'ManagedObjectReference';
  return `<val xsi:type="ArrayOf${item}">${value.map((each) => element(item, each, item)).join('')}</val>`;
}

function envelope(body, status = 200, headers = {}) {
  return {
    status,
    headers: { 'content-type': 'text/xml; charset=utf-8', ...headers },
    body: `<?xml version="1.0" encoding="UTF-8"?>\n<soapenv:Envelope xmlns:soapenv="http://schemas.xmlsoap.org/soap/envelope/"\n xmlns:xsd="http://www.w3.org/2001/XMLSchema"\n xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">\n<soapenv:Body>\n${body}\n</soapenv:Body>\n</soapenv:Envelope>`,
  };
}

export function fault(kind, detail = {}) {
  const inner = `<${kind}Fault xmlns="urn:vim25" xsi:type="${kind}">${children(detail)}</${kind}Fault>`;
  return envelope(
    `<soapenv:Fault><faultcode>ServerFaultCode</faultcode><faultstring></faultstring><detail>${inner}</detail></soapenv:Fault>`,
    500,
  );
}

export function methodOf({ body }) {
  return /<(\w+) xmlns="urn:vim25"/.exec(body)?.[1];
}

/**
 * A vCenter that follows the vendor's API reference where VMware's own simulator does not: it pages, checks privileges
 * and the order of arguments, refuses paths into subtypes, and hides what is newer than the version asked for.
 *
 * Each of `estate.objects` has `$type`, `$id` and its properties. `$hidden` keeps one from the account, `$unlisted` from
 * views alone, and `$withheld` maps property paths to the kind of fault that they answer with.
 */
export function simulateVcenter(estate, { pageSize = 7, apiVersion = '8.0.2.0', restApi = '/rest' } = {}) {
  const byId = new Map(estate.objects.map((object) => [object.$id, object]));
  const contents = new Map();
  for (const object of estate.objects.filter(({ $hidden }) => !$hidden)) {
    if (!contents.has(object.parent?.id)) contents.set(object.parent?.id, []);
    contents.get(object.parent?.id).push(ref(object.$type, object.$id));
  }
  const sessions = new Map();
  let serial = 0;

  function valueAt(object, path, version) {
    if (path === 'childEntity') return contents.get(object.$id) ?? [];
    const value = path.split('.').reduce((parent, step) => parent?.[step], object);
    const hideNewer = (name, each) => (name === 'macManagementPolicy' ? undefined : each);
    return value && version < 6.7 ? JSON.parse(JSON.stringify(value, hideNewer)) : value;
  }

  function content(object, propSet, { session, version }) {
    const paths = new Set(propSet.filter(({ type }) => isA(object.$type, type)).flatMap(({ pathSet }) => pathSet));
    const faultOf = (path) =>
      (!session && 'NotAuthenticated') || (object.$hidden && 'NoPermission') || object.$withheld?.[path];
    const found = [...paths].map((path) => {
      const value = faultOf(path) ? undefined : valueAt(object, path, version);
      return value === undefined ? '' : `<propSet><name>${path}</name>${typedValue(value)}</propSet>`;
    });
    const missing = [...paths].filter(faultOf).map((path) => ({ path, fault: { fault: { $type: faultOf(path) } } }));
    return `<objects>${element('obj', ref(object.$type, object.$id))}${found.join('')}${element('missingSet', missing)}</objects>`;
  }

  function page({ objects, propSet, size }, caller) {
    if (objects.length === 0) return '';
    const token = objects.length > size && caller.session ? String(caller.session.tokensIssued++) : undefined;
    if (token) caller.session.results.set(token, { objects: objects.slice(size), propSet, size });
    const shown = objects.slice(0, size).map((object) => content(object, propSet, caller));
    return `<returnval>${element('token', token)}${shown.join('')}</returnval>`;
  }

  const methods = {
    RetrieveServiceContent: () =>
      element('returnval', {
        rootFolder: ref('Folder', 'group-d1'),
        propertyCollector: ref('PropertyCollector', 'propertyCollector'),
        viewManager: ref('ViewManager', 'ViewManager'),
        about: { apiType: estate.apiType ?? 'VirtualCenter', apiVersion, instanceUuid: INSTANCE_UUID },
        sessionManager: ref('SessionManager', 'SessionManager'),
        authorizationManager: ref('AuthorizationManager', 'AuthorizationManager'),
        eventManager: ref('EventManager', 'EventManager'),
      }),
    Login({ userName, password }, caller) {
      if (userName !== CREDENTIALS.username || password !== CREDENTIALS.password) return fault('InvalidLogin');
      const cookie = `vmware_soap_session="52${++serial}"`;
      sessions.set(cookie, { views: new Map(), results: new Map(), tokensIssued: 0 });
      caller.replyHeaders['set-cookie'] = `${cookie}; Path=/; HttpOnly`;
      return element('returnval', { key: `52${serial}`, userName });
    },
    Logout: (_, { cookie }) => (sessions.delete(cookie) ? '' : fault('NotAuthenticated')),
    CreateContainerView({ type }, { session }) {
      const id = `session[52${serial}]${session.views.size}`;
      const isListed = (object) => !object.$hidden && !object.$unlisted && object.$id !== 'group-d1';
      session.views.set(
        id,
        estate.objects.filter((object) => isListed(object) && [type].flat().some((each) => isA(object.$type, each))),
      );
      return element('returnval', ref('ContainerView', id));
    },
    RetrievePropertiesEx({ specSet: { propSet, objectSet, reportMissingObjectsInResults }, options }, caller) {
      const invalid = propSet.find(({ type, pathSet }) =>
        pathSet.some(
          (path) =>
            path.startsWith('configurationEx.') || (/^(Vmware)?Distributed/.test(type) && path.startsWith('config.')),
        ),
      );
      if (invalid) return fault('InvalidProperty');
      const objects = [];
      for (const { obj } of objectSet) {
        const object = byId.get(obj['#text']);
        const found = caller.session?.views.get(obj['#text']) ?? (object?.$type === obj['@type'] && [object]);
        if (found) for (const each of found) objects.push(each);
        else if (!caller.session) return fault('NotAuthenticated');
        else if (reportMissingObjectsInResults !== 'true')
          return fault('ManagedObjectNotFound', { obj: ref(obj['@type'], obj['#text']) });
      }
      return page({ objects, propSet, size: Math.min(Number(options.maxObjects ?? 100), pageSize) }, caller);
    },
    ContinueRetrievePropertiesEx({ token }, caller) {
      const rest = caller.session.results.get(token);
      return caller.session.results.delete(token)
        ? page(rest, caller)
        : fault('InvalidArgument', { invalidProperty: 'token' });
    },
    QueryEvents({ filter: { time, eventTypeId } }) {
      const isWanted = (event) => eventTypeId.includes(event.$type) && event.createdTime >= time.beginTime;
      return element('returnval', estate.events.filter(isWanted).slice(0, 1000));
    },
  };

  function soap(request) {
    const method = methodOf(request);
    if (XMLValidator.validate(request.body) !== true || !methods[method]) return fault('InvalidRequest');
    const call = parser.parse(request.body)['soapenv:Envelope']['soapenv:Body'][method];
    const given = Object.keys(call).filter((name) => !name.startsWith('@'));
    if (`${given}` !== `${ORDER[method] ?? '_this'}`) return fault('InvalidRequest');
    const { cookie, soapaction = '' } = request.headers;
    const caller = {
      cookie,
      session: sessions.get(cookie),
      version: Number.parseFloat(soapaction.split('/')[1] ?? '2.5'),
      replyHeaders: {},
    };
    const isOpen = ['RetrieveServiceContent', 'Login', 'RetrievePropertiesEx'].includes(method);
    const result = caller.session || isOpen ? methods[method](call, caller) : fault('NotAuthenticated');
    if (typeof result !== 'string') return result;
    return envelope(`<${method}Response xmlns="urn:vim25">${result}</${method}Response>`, 200, caller.replyHeaders);
  }

  function tagging({ method, url, headers, body }) {
    const isOld = restApi === '/rest';
    const ok = (value) => ({
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(isOld ? { value } : value),
    });
    const path = url.pathname.replace(isOld ? '/rest/com/vmware/cis' : /^\/api(\/cis)?/, '');
    if (path === '/session' && method === 'POST') {
      const expected = Buffer.from(`${CREDENTIALS.username}:${CREDENTIALS.password}`).toString('base64');
      if (headers.authorization !== `Basic ${expected}`) return { status: 401 };
      sessions.set(`token${++serial}`, {});
      return ok(`token${serial}`);
    }
    if (!sessions.has(headers['vmware-api-session-id'])) return { status: 401 };
    if (path === '/session') return { status: sessions.delete(headers['vmware-api-session-id']) ? 200 : 401 };
    const visible = estate.tags.filter(({ $hidden }) => !$hidden);
    if (url.searchParams.get(isOld ? '~action' : 'action') === 'list-attached-tags-on-objects') {
      const rows = JSON.parse(body).object_ids.map((object_id) => ({
        object_id,
        tag_ids: visible.filter(({ $on }) => $on.includes(object_id.id)).map(({ id }) => id),
      }));
      return ok(rows.filter(({ tag_ids }) => tag_ids.length > 0));
    }
    const [, kind, id] = new RegExp(`^/tagging/(tag|category)/${isOld ? 'id:' : ''}(.+)$`).exec(path) ?? [];
    const found = (kind === 'tag' ? estate.tags : estate.categories).find((each) => each.id === id);
    if (!found) return { status: 404 };
    return found.$hidden ? { status: 403 } : ok({ ...found, $on: undefined });
  }

  return {
    simulator(request) {
      if (request.url.pathname === '/sdk') return soap(request);
      return request.url.pathname.startsWith(restApi) ? tagging(request) : { status: 404 };
    },
    endSessions: () => sessions.clear(),
    openSessions: () => sessions.size,
  };
}
