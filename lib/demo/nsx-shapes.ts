import { createHash } from 'node:crypto';
import type { Body } from './nsx-simulator.ts';

/** What a rule leaves out is "any". It allows unless it says otherwise. */
export interface RuleSpec {
  name: string;
  action?: string;
  from?: string[];
  to?: string[];
  services?: string[];
  scope?: string[];
}

export interface PolicySpec {
  name: string;
  category: string;
  sequence: number;
  scope?: string[];
  rules: RuleSpec[];
}

/** The same text gives the same id, so that the demo's findings keep theirs. */
export function uuidOf(text: string): string {
  return createHash('sha256')
    .update(text)
    .digest('hex')
    .replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

export function tagOf(text: string): Body {
  const [scope, tag] = text.split('|');
  return { scope, tag };
}

/** The attributes that every resource with a path has in state. */
export function labelsOf(path: string): Body {
  const id = path.replace(/.*\//, '');
  return { path, nsx_id: id, display_name: id, description: '', tag: [], revision: 0 };
}

export function liveEntry(port: string): Body {
  const [l4_protocol, ...destination_ports] = port.split('/');
  return { resource_type: 'L4PortSetServiceEntry', l4_protocol, destination_ports, source_ports: [] };
}

export function policyFields({ category, sequence, scope = [] }: PolicySpec): Body {
  return { category, sequence_number: sequence, scope, stateful: true, tcp_strict: false, locked: false, comments: '' };
}

/** State spells "any" as an empty list, and NSX as `ANY`. */
function ruleFields(rule: RuleSpec, sequence_number: number, any: string[]): Body {
  const { action = 'ALLOW', from = any, to = any, services = any, scope = any } = rule;
  return {
    action,
    sequence_number,
    source_groups: from,
    destination_groups: to,
    services,
    scope,
    profiles: any,
    sources_excluded: false,
    destinations_excluded: false,
    direction: 'IN_OUT',
    disabled: false,
    logged: action !== 'ALLOW',
    notes: '',
  };
}

export function liveRule(rule: RuleSpec, sequence: number): Body {
  return { ...ruleFields(rule, sequence, ['ANY']), ip_protocol: 'IPV4_IPV6', is_default: false };
}

export function ruleAttributes(policy: string, rule: RuleSpec, sequence: number): Body {
  const own = { ip_version: 'IPV4_IPV6', log_label: '', service_entries: [] };
  return { ...labelsOf(`${policy}/rules/${rule.name}`), ...ruleFields(rule, sequence, []), ...own };
}
