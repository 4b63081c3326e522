import {
  address,
  addressSet,
  block,
  flag,
  lowerCase,
  mapOf,
  number,
  repetitive,
  text,
  textSet,
} from '../../../estate/codecs.ts';
import type { Form, Value } from '../../../estate/form.ts';
import {
  type Attributes,
  defineObjectType,
  type Field,
  type FieldTable,
  type FormOfTable,
  type Source,
} from '../../../estate/object-type.ts';
import { asList, isRecord, pick } from '../../../json.ts';
import { labelMap, metadataFields } from './metadata.ts';

function inSpec(state: string, api: string): { state: string; api: string } {
  return { state: `spec.0.${state}`, api: `spec.${api}` };
}

/** A map from each port, such as `tcp/443`, to what `read` takes from it. Order means nothing among ports. */
function byPort(path: string, read: (port: Attributes) => unknown): (record: Attributes) => unknown {
  return (record) => {
    const ports = asList(pick(record, path));
    if (!ports.every(isRecord)) return ports;
    const entries = ports.map((port) => [`${String(port.protocol || 'TCP').toLowerCase()}/${port.port}`, read(port)]);
    return Object.fromEntries(entries.filter(([, value]) => value && value !== '0'));
  };
}

function ofEachPort(read: (port: Attributes) => unknown): { state: Source; api: Source } {
  return { state: byPort('spec.0.port', read), api: byPort('spec.ports', read) };
}

const appProtocols = byPort('spec.0.port', (port) => port.app_protocol);

/** Gaining or losing an address changes how clients connect. Getting another one is the server's choice. */
const severityOfClusterIp: Field['severity'] = (expected, actual) =>
  [expected, actual].includes('None') ? 'medium' : 'low';

const fields = {
  ...metadataFields,
  type: { as: text, ...inSpec('type', 'type'), default: 'ClusterIP', compare: 'always' },
  selector: { as: labelMap, ...inSpec('selector', 'selector'), compare: 'always' },
  port: {
    // Not `repetitive`: that reads all of a value, and a preview would take an unset target for a block of unknown length.
    as: mapOf(block({ name: text, target_port: text })),
    ...ofEachPort(({ name, port, target_port, targetPort }) => ({
      name,
      target_port: [target_port, targetPort, port].find((value) => value && value !== '0'),
    })),
    compare: 'always',
  },
  node_port: {
    as: repetitive(mapOf(number)),
    ...ofEachPort((port) => port.node_port ?? port.nodePort),
    severity: (expected, actual) => (expected && actual ? 'low' : 'medium'),
  },
  app_protocol: {
    as: repetitive(mapOf(text)),
    api: byPort('spec.ports', (port) => port.appProtocol),
    state: (record) => (pick(record, 'spec.0.port.0.app_protocol') === undefined ? undefined : appProtocols(record)),
  },
  external_name: { as: lowerCase, ...inSpec('external_name', 'externalName'), compare: 'always' },
  external_ips: { as: addressSet, ...inSpec('external_ips', 'externalIPs'), compare: 'always' },
  load_balancer_source_ranges: {
    as: addressSet,
    ...inSpec('load_balancer_source_ranges', 'loadBalancerSourceRanges'),
    compare: 'always',
  },
  load_balancer_ip: { as: address, ...inSpec('load_balancer_ip', 'loadBalancerIP'), compare: 'always' },
  load_balancer_class: { as: text, ...inSpec('load_balancer_class', 'loadBalancerClass') },
  allocate_load_balancer_node_ports: {
    as: flag,
    ...inSpec('allocate_load_balancer_node_ports', 'allocateLoadBalancerNodePorts'),
    default: true,
  },
  external_traffic_policy: {
    as: text,
    ...inSpec('external_traffic_policy', 'externalTrafficPolicy'),
    default: 'Cluster',
    compare: 'always',
  },
  internal_traffic_policy: {
    as: text,
    ...inSpec('internal_traffic_policy', 'internalTrafficPolicy'),
    default: 'Cluster',
  },
  traffic_distribution: { as: text, ...inSpec('traffic_distribution', 'trafficDistribution'), compare: 'always' },
  publish_not_ready_addresses: {
    as: flag,
    ...inSpec('publish_not_ready_addresses', 'publishNotReadyAddresses'),
    compare: 'always',
  },
  session_affinity: { as: text, ...inSpec('session_affinity', 'sessionAffinity'), default: 'None' },
  session_affinity_config: {
    as: number,
    ...inSpec('session_affinity_config.0.client_ip.0.timeout_seconds', 'sessionAffinityConfig.clientIP.timeoutSeconds'),
  },
  cluster_ip: { as: address, ...inSpec('cluster_ip', 'clusterIP'), severity: severityOfClusterIp },
  ip_families: { as: textSet, ...inSpec('ip_families', 'ipFamilies') },
  ip_family_policy: { as: text, ...inSpec('ip_family_policy', 'ipFamilyPolicy') },
  health_check_node_port: { as: number, ...inSpec('health_check_node_port', 'healthCheckNodePort'), severity: 'low' },
  load_balancer_addresses: { as: textSet, api: 'status.loadBalancer.ingress.*.ip', compare: 'never' },
} satisfies FieldTable;

export type ServiceForm = FormOfTable<typeof fields>;

export const service = defineObjectType({ name: 'service', fields });

/** The server fills in and clears these as other fields demand, so only a different value is a change of their own. */
const SERVER_CHOICES = [
  'cluster_ip',
  'ip_families',
  'ip_family_policy',
  'health_check_node_port',
  'session_affinity_config',
];

export function withServerChoices(expected: Partial<Form>, live: Form): Partial<Form> {
  const form = { ...expected };
  const isFilled = (value?: Value): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  for (const field of SERVER_CHOICES) {
    if (!isFilled(expected[field]) || !isFilled(live[field])) form[field] = undefined;
  }
  if (expected.type !== 'LoadBalancer' || live.type !== 'LoadBalancer')
    form.allocate_load_balancer_node_ports = undefined;
  form.node_port = expectedNodePorts(expected as ServiceForm, live as ServiceForm);
  return form;
}

function expectedNodePorts(expected: ServiceForm, live: ServiceForm): Record<string, number> {
  const wantsNone = expected.type === 'LoadBalancer' && expected.allocate_load_balancer_node_ports === false;
  const entries = Object.entries(live.node_port).flatMap(([port, chosen]) => {
    const recorded = expected.node_port[port];
    return !recorded && wantsNone && port in expected.port ? [] : [[port, recorded ?? chosen]];
  });
  return Object.fromEntries(entries);
}
