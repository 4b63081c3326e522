/** Spells API objects as the provider does, in a configuration or a state. */

const RESOURCES = {
  Namespace: 'kubernetes_namespace_v1',
  Service: 'kubernetes_service_v1',
  NetworkPolicy: 'kubernetes_network_policy_v1',
};

const MAPS = ['labels', 'annotations', 'selector', 'matchLabels'];

function blockOf(object) {
  const entries = Object.entries(object).map(([key, value]) => {
    const name = key.replace(/[A-Z]+/g, (capitals) => `_${capitals.toLowerCase()}`);
    if (MAPS.includes(key) || typeof value !== 'object') return [name, value];
    return [name, [value].flat().map((item) => (typeof item === 'object' ? blockOf(item) : item))];
  });
  return Object.fromEntries(entries);
}

export function resourceOf({ kind, metadata, spec }) {
  const { managedFields: _, creationTimestamp: __, ...kept } = metadata;
  const { ports, ...rest } = spec ?? {};
  const { 'kubernetes.io/metadata.name': ___, ...labels } = kept.labels ?? {};
  return {
    type: RESOURCES[kind],
    name: [metadata.namespace, metadata.name].filter(Boolean).join('_'),
    attributes: blockOf({
      metadata: { ...kept, labels },
      ...(kind !== 'Namespace' && { spec: { ...rest, ...(ports && { port: ports }) } }),
    }),
  };
}

/** A format-4 state that manages `objects`, and holds `others` as they are given. */
export function stateOf(objects, others = []) {
  const managed = objects.map((object) => {
    const resource = resourceOf(object);
    return { ...resource, attributes: { id: resource.name.replace('_', '/'), ...resource.attributes } };
  });
  const resources = [...managed, ...others].map(({ mode = 'managed', type, name, attributes }) => ({
    mode,
    type,
    name,
    provider: 'provider["registry.terraform.io/hashicorp/kubernetes"]',
    instances: [{ schema_version: type === RESOURCES.Service ? 1 : 0, attributes }],
  }));
  return { version: 4, terraform_version: '1.15.5', serial: 1, lineage: 'composed', outputs: {}, resources };
}
