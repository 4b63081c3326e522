import { append } from '../collections.ts';
import {
  labelsOf,
  liveEntry,
  liveRule,
  type PolicySpec,
  policyFields,
  type RuleSpec,
  ruleAttributes,
  tagOf,
  uuidOf,
} from './nsx-shapes.ts';
import type { Body, Manager } from './nsx-simulator.ts';

const DOMAIN = '/infra/domains/default';
const DEFAULT_SECTION = `${DOMAIN}/security-policies/default-layer3-section`;
const BY_TERRAFORM = { _create_user: 'terraform', _last_modified_user: 'terraform' };
const BY_NSX = { _create_user: 'system', _last_modified_user: 'system' };

interface Declared {
  type: string;
  name: string;
  attributes: Body;
}

/** Builds a manager, and the states that describe it, as applying a configuration would. */
export class Blueprint {
  readonly manager: Manager = {
    credentials: { username: 'auditor', password: 'only reads & never=writes' },
    objects: new Map(),
    vms: [],
    vifs: [],
  };
  /** The state that the next resources go into. */
  state = 0;
  readonly #declared = new Map<number, Declared[]>();

  constructor() {
    this.put('Domain', DOMAIN, BY_NSX);
    this.put('DfwFirewallConfiguration', '/infra/settings/firewall/security', { enable_firewall: true, ...BY_NSX });
    this.put('PolicyExcludeList', '/infra/settings/firewall/security/exclude-list', { members: [], ...BY_NSX });
    const ports = { SSH: 'TCP/22', HTTPS: 'TCP/443', RDP: 'TCP/3389', 'DNS-UDP': 'UDP/53', 'DHCP-Server': 'UDP/67' };
    for (const [name, port] of Object.entries(ports)) {
      this.put('Service', `/infra/services/${name}`, { service_entries: [liveEntry(port)], ...BY_NSX });
    }
    this.put('SecurityPolicy', DEFAULT_SECTION, { category: 'Application', is_default: true, ...BY_NSX });
    const dhcp = { name: 'default_rule_DHCP', services: ['/infra/services/DHCP-Server'] };
    Object.assign(this.putRule(DEFAULT_SECTION, dhcp, 50_000), BY_NSX);
  }

  /** Makes an object on the manager alone. */
  put(resource_type: string, path: string, fields: Body): Body {
    const id = path.replace(/.*\//, '');
    const body = {
      resource_type,
      id,
      display_name: id,
      path,
      parent_path: path.replace(/\/[^/]+\/[^/]+$/, ''),
      relative_path: id,
      unique_id: uuidOf(path),
      marked_for_delete: false,
      overridden: false,
      ...BY_TERRAFORM,
      _create_time: 1_765_000_000_000,
      _last_modified_time: 1_765_000_000_000,
      _system_owned: false,
      _protection: 'NOT_PROTECTED',
      _revision: 0,
      ...fields,
    };
    this.manager.objects.set(path, body);
    return body;
  }

  putRule(policy: string, rule: RuleSpec, sequence: number): Body {
    return this.put('Rule', `${policy}/rules/${rule.name}`, liveRule(rule, sequence));
  }

  /** Tags are `scope|tag`. A VM that has any gets a resource that manages them. */
  vm(name: string, address: string, ...tags: string[]): Body {
    const id = uuidOf(name);
    const vm = { resource_type: 'VirtualMachine', display_name: name, external_id: id, type: 'REGULAR' };
    this.manager.vms.push(Object.assign(vm, { power_state: 'VM_RUNNING', tags: tags.map(tagOf) }));
    this.manager.vifs.push({
      resource_type: 'VirtualNetworkInterface',
      external_id: `${id}-4000`,
      owner_vm_id: id,
      lport_attachment_id: uuidOf(id),
      ip_address_info: [{ source: 'VM_TOOLS', ip_addresses: [address] }],
    });
    if (tags.length > 0) this.#record('vm_tags', name, { id, instance_id: id, port: [], tag: tags.map(tagOf) });
    return vm;
  }

  /** The VMs that have all of these tags. */
  tagGroup(name: string, ...tags: string[]): string {
    const condition = tags.map((value) => ({ member_type: 'VirtualMachine', key: 'Tag', operator: 'EQUALS', value }));
    const expressions = condition
      .flatMap((each) => [
        { resource_type: 'ConjunctionOperator', conjunction_operator: 'AND' },
        { resource_type: 'Condition', ...each },
      ])
      .slice(1);
    return this.#group(name, { condition }, { resource_type: 'NestedExpression', expressions });
  }

  addressGroup(name: string, ...ip_addresses: string[]): string {
    const expression = { resource_type: 'IPAddressExpression', ip_addresses };
    return this.#group(name, { ipaddress_expression: [{ ip_addresses }] }, expression);
  }

  /** `port` is such as `TCP/5432`. */
  service(name: string, port: string): string {
    const { l4_protocol: protocol, destination_ports, source_ports } = liveEntry(port);
    const path = `/infra/services/${name}`;
    this.put('Service', path, { service_entries: [liveEntry(port)] });
    return this.declare('service', path, { l4_port_set_entry: [{ protocol, destination_ports, source_ports }] });
  }

  /** A policy that holds its rules inline. */
  policy(spec: PolicySpec): string {
    const path = this.#putPolicy(spec, 1);
    const rule = spec.rules.map((each, index) => ruleAttributes(path, each, index + 1));
    return this.declare('security_policy', path, { ...policyFields(spec), rule });
  }

  /** A policy whose rules are resources of their own. */
  parentPolicy(spec: PolicySpec): string {
    const path = this.#putPolicy(spec, 10);
    for (const [index, rule] of spec.rules.entries()) {
      const attributes = { ...ruleAttributes(path, rule, (index + 1) * 10), policy_path: path };
      this.declare('security_policy_rule', `${path}/rules/${rule.name}`, attributes);
    }
    return this.declare('parent_security_policy', path, policyFields(spec));
  }

  denyByDefault(): void {
    const name = 'default-layer3-rule';
    const rule = this.putRule(DEFAULT_SECTION, { name, action: 'DROP' }, 2 ** 31 - 1);
    Object.assign(rule, { is_default: true, _create_user: 'system' });
    const default_rule = [{ nsx_id: name, path: rule.path, action: 'DROP', logged: true, scope: 'ANY' }];
    this.#record('predefined_security_policy', 'default', { path: DEFAULT_SECTION, default_rule, rule: [] });
  }

  /** In Terraform's format 4. */
  states(): object[] {
    return [...this.#declared].map(([state, declared]) => ({
      version: 4,
      terraform_version: '1.11.4',
      serial: 1,
      lineage: uuidOf(`state ${state}`),
      outputs: {},
      resources: declared.map(({ type, name, attributes }) => ({
        mode: 'managed',
        type,
        name,
        provider: 'provider["registry.terraform.io/vmware/nsxt"]',
        instances: [{ schema_version: 0, attributes, sensitive_attributes: [] }],
      })),
    }));
  }

  #putPolicy(spec: PolicySpec, step: number): string {
    const path = `${DOMAIN}/security-policies/${spec.name}`;
    this.put('SecurityPolicy', path, { ...policyFields(spec), scope: spec.scope ?? ['ANY'] });
    for (const [index, rule] of spec.rules.entries()) this.putRule(path, rule, (index + 1) * step);
    return path;
  }

  #group(name: string, criterion: Body, expression: Body): string {
    const path = `${DOMAIN}/groups/${name}`;
    this.put('Group', path, { expression: [expression], extended_expression: [] });
    return this.declare('group', path, { criteria: [criterion], conjunction: [], extended_criteria: [] });
  }

  /** Records a resource in state. The object itself is made with `put`. */
  declare(type: string, path: string, attributes: Body): string {
    const id = path.replace(/.*\//, '');
    this.#record(type, id, { ...labelsOf(path), id, ...attributes });
    return path;
  }

  #record(type: string, name: string, attributes: Body): void {
    append(this.#declared, this.state, { type: `nsxt_policy_${type}`, name: name.replaceAll('-', '_'), attributes });
  }
}
