import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { resourceOf, stateOf } from '../../test/platforms/kubernetes/terraform.ts';
import type { Cluster } from '../../test/real/support/kubernetes.ts';

interface ApiObject {
  kind: 'Namespace' | 'Service' | 'NetworkPolicy';
  metadata: { name: string; namespace?: string; labels?: Record<string, string> };
  spec?: object;
}

export interface KubernetesEstate {
  /** Holds the configuration and `terraform.tfstate`. */
  folder: string;
  /** For driftwall.yaml. It logs in with the shipped role. */
  target: object;
  /** The variables that the target's credentials name. */
  environment: Record<string, string>;
  /** The real `terraform plan -refresh-only`. It prints "No changes" when it accepts the state. */
  plan: { file: string; args: string[]; cwd: string; env: Record<string, string> };
}

interface BlockSchema {
  attributes?: Record<string, { type: string | [string, unknown] }>;
  block_types?: Record<string, { nesting_mode: string; block: BlockSchema }>;
}

const PROVIDER = 'registry.terraform.io/hashicorp/kubernetes';
const PER_NAMESPACE = 20;

/** Fills an empty cluster with `count` resources, and writes their configuration and state into `folder`. */
export async function kubernetesEstate(cluster: Cluster, folder: string, count: number): Promise<KubernetesEstate> {
  const objects = Array.from({ length: count }, (_, index) => objectAt(index));
  const limit = pLimit(16);
  const create = (some: ApiObject[]): Promise<object[]> =>
    Promise.all(some.map((object) => limit(async () => (await cluster.admin.post(pathOf(object), object)).data)));
  const namespaces = await create(objects.filter(({ kind }) => kind === 'Namespace'));
  const created = [...namespaces, ...(await create(objects.filter(({ kind }) => kind !== 'Namespace')))];

  const state = join(folder, 'terraform.tfstate');
  await writeFile(join(folder, 'main.tf.json'), JSON.stringify(configurationOf(objects)));
  const { file, cwd, env, run } = await cluster.terraformIn(folder);
  const schemas = JSON.parse(await run('providers', 'schema', '-json')).provider_schemas[PROVIDER].resource_schemas;
  const composed = stateOf(created);
  for (const { type, instances } of composed.resources) {
    for (const instance of instances) instance.attributes = completed(instance.attributes, schemas[type].block);
  }
  await writeFile(state, JSON.stringify(composed, null, 2));
  return {
    folder,
    target: { name: 'kubernetes', kind: 'kubernetes', url: cluster.url, tls: { ca: cluster.ca }, states: [state] },
    environment: { KUBE_TOKEN: cluster.reader.token },
    plan: { file, args: ['plan', '-refresh-only'], cwd, env },
  };
}

/** Each namespace has a default deny, eleven services and seven allows. The first is `default`'s deny. */
function objectAt(index: number): ApiObject {
  const denyAll = { podSelector: {}, policyTypes: ['Ingress', 'Egress'] };
  if (index === 0) return { kind: 'NetworkPolicy', metadata: { name: 'deny', namespace: 'default' }, spec: denyAll };
  const [namespace, place] = [`team-${Math.floor((index - 1) / PER_NAMESPACE)}`, (index - 1) % PER_NAMESPACE];
  if (place === 0) return { kind: 'Namespace', metadata: { name: namespace, labels: { team: namespace } } };
  if (place === 1) return { kind: 'NetworkPolicy', metadata: { name: 'deny', namespace }, spec: denyAll };

  const labels = { app: `app-${place}` };
  const metadata = { name: labels.app, namespace, labels };
  if (place <= 12) {
    const ports = [{ name: 'https', protocol: 'TCP', port: 443, targetPort: 8443 }];
    return { kind: 'Service', metadata, spec: { selector: labels, ports } };
  }
  const from = [{ namespaceSelector: { matchLabels: { team: 'team-0' } } }, { ipBlock: { cidr: '10.0.0.0/8' } }];
  const ingress = [{ from, ports: [{ protocol: 'TCP', port: 8443 }] }];
  return {
    kind: 'NetworkPolicy',
    metadata,
    spec: { podSelector: { matchLabels: labels }, policyTypes: ['Ingress'], ingress },
  };
}

function pathOf({ kind, metadata: { namespace } }: ApiObject): string {
  if (kind === 'Namespace') return '/api/v1/namespaces';
  return kind === 'Service'
    ? `/api/v1/namespaces/${namespace}/services`
    : `/apis/networking.k8s.io/v1/namespaces/${namespace}/networkpolicies`;
}

/** One block for each resource, with no references between them: the least work for Terraform. */
function configurationOf(objects: ApiObject[]): object {
  const resource: Record<string, Record<string, object>> = {};
  for (const { type, name, attributes } of objects.map(resourceOf)) {
    resource[type] ??= {};
    resource[type][name] = attributes;
  }
  return { resource };
}

const ZEROES: Record<string, unknown> = { string: '', number: 0, bool: false, list: [], set: [] };

const DEFAULTS: Record<string, unknown> = {
  labels: {},
  annotations: {},
  allocate_load_balancer_node_ports: true,
  wait_for_load_balancer: true,
  status: [{ load_balancer: [{ ingress: [] }] }],
};

/** The provider writes every attribute of its schema, set or not. */
function completed(given: Record<string, unknown>, { attributes = {}, block_types = {} }: BlockSchema): object {
  const values = Object.entries(attributes).map(([name, { type }]) => {
    const value = given[name] ?? DEFAULTS[name] ?? ZEROES[typeof type === 'string' ? type : type[0]] ?? null;
    return [name, type === 'string' ? String(value) : value];
  });
  const blocks = Object.entries(block_types).map(([name, { nesting_mode, block }]) => {
    const items = (given[name] ?? []) as Record<string, unknown>[];
    return [name, nesting_mode === 'single' ? null : items.map((item) => completed(item, block))];
  });
  return Object.fromEntries([...values, ...blocks]);
}
