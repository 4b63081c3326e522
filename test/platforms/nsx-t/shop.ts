import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PRIVATE_RANGES } from '../../../lib/config/schema.ts';
import { simulateNsx } from '../../../lib/demo/nsx-simulator.ts';
import { FirewallEngine } from '../../../lib/firewall/engine.ts';
import { reach } from '../../../lib/firewall/reach.ts';
import { parseEnd, parseService } from '../../../lib/firewall/selectors.ts';
import { liveFirewall } from '../../../lib/run/firewall-to-ask.ts';
import { realWorld } from '../../../lib/run/world.ts';
import { check, serving, targetFor } from '../../support/check.ts';

const fixture = (name) => JSON.parse(readFileSync(join(import.meta.dirname, 'fixtures', name), 'utf8'));

export const credentials = { username: 'auditor@example.test', password: 'p&ss=w+rd é%' };
export const DOMAIN = '/infra/domains/default';
export const SHOP = `${DOMAIN}/security-policies/shop`;
export const SHARED_POLICY = `${DOMAIN}/security-policies/shared`;
export const DEFAULT_RULE = `${DOMAIN}/security-policies/default-layer3-section/rules/default-layer3-rule`;
export const GATEWAY = '/infra/tier-1s/shop';
export const EXCLUDE_LIST = '/infra/settings/firewall/security/exclude-list';

/** The provider-written shop and its manager, for a test to change on either side. */
export class Shop {
  state = fixture('shop.tfstate');
  manager;

  constructor() {
    const { objects, vms, vifs } = fixture('shop-manager.json');
    this.manager = { credentials, objects: new Map(objects.map((body) => [body.path, body])), vms, vifs, realized: {} };
  }

  at(path) {
    return this.manager.objects.get(path);
  }

  live(type, name) {
    return [...this.manager.objects.values()].find((body) => body.resource_type === type && body.display_name === name);
  }

  vm(name) {
    return this.manager.vms.find((vm) => vm.display_name === name);
  }

  vif(name) {
    return this.manager.vifs.find((vif) => vif.owner_vm_id === this.vm(name).external_id);
  }

  /** The attributes in state of one resource's first instance. */
  recorded(type, name) {
    const resource = this.state.resources.find((each) => each.type === `nsxt_policy_${type}` && each.name === name);
    return resource.instances[0].attributes;
  }

  put(resource_type, path, fields = {}) {
    const id = path.replace(/.*\//, '');
    this.manager.objects.set(path, { resource_type, path, id, display_name: id, _create_user: 'admin', ...fields });
    return path;
  }

  putRule(policy, id, sequence_number, fields = {}) {
    return this.put('Rule', `${policy}/rules/${id}`, { action: 'ALLOW', sequence_number, ...fields });
  }

  remove(path) {
    for (const key of this.manager.objects.keys()) {
      if (key === path || key.startsWith(`${path}/`)) this.manager.objects.delete(key);
    }
  }

  declare(type, path, attributes = {}, mode = 'managed') {
    const id = path.replace(/.*\//, '');
    this.state.resources.push({
      mode,
      type: `nsxt_policy_${type}`,
      name: id.replaceAll('-', '_'),
      provider: 'provider["registry.terraform.io/vmware/nsxt"]',
      instances: [{ schema_version: 0, attributes: { id, path, display_name: id, ...attributes } }],
    });
  }

  /** `intercept` may answer a request in the manager's place; its second argument is the manager. */
  async check(intercept = () => undefined, options = {}) {
    const { simulator } = simulateNsx(this.manager);
    this.requests = [];
    return check({
      kind: 'nsx-t',
      credentials,
      state: this.state,
      simulator: (request) => {
        this.requests.push(request);
        return intercept(request, simulator) ?? simulator(request);
      },
      ...options,
    });
  }
}

const config = { folder: '.', internal: PRIVATE_RANGES };

/** Reads a manager as `reach` does. */
export async function modelOf(manager, intercept = (..._) => undefined) {
  const { simulator } = simulateNsx(manager);
  const { url } = await serving((request) => intercept(request, simulator) ?? simulator(request));
  const target = targetFor('nsx-t', url, credentials, { states: [] });
  return (await liveFirewall({ config, ...realWorld(credentials) }, target)).model;
}

/** Returns a function that asks about one flow. */
export async function asking(manager, intercept?) {
  const engine = new FirewallEngine(await modelOf(manager, intercept), config);
  return (from, to, service) =>
    reach(engine, { from: parseEnd(from), to: parseEnd(to), service: parseService(service) });
}

export async function reportAfter(change, intercept?) {
  const shop = new Shop();
  change(shop);
  return shop.check(intercept);
}

export const isTree = ({ url }) => url.searchParams.has('type_filter');
export const withoutTree = (request) => (isTree(request) ? { status: 500 } : undefined);

/** "changed nsxt_policy_group.office criteria.ip_addresses", or with the check or the object's name. */
export function brief({ kind, check, address, object, changes = [] }) {
  if (check) return `${check} ${object?.name}`;
  return [kind, address ?? object.name, ...changes.map(({ attribute }) => attribute)].join(' ');
}

export function briefDrift({ findings }) {
  return findings
    .filter(({ kind }) => kind !== 'policy')
    .map(brief)
    .sort();
}

export function flowsOf({ flows = [] }) {
  return flows.map(
    ({ effect, from, to, service, certain }) =>
      `${certain === false ? 'maybe ' : ''}${effect} ${from.name ?? from.ip} > ${to.name ?? to.ip} ${service}`,
  );
}
