import type { AssessedType } from '../../drift/types.ts';
import type { Form, LiveObject, ObjectRef } from '../../estate/form.ts';
import { assessNamespace, assessPolicy, assessService } from './assess.ts';
import { namespace } from './types/namespace.ts';
import { networkPolicy } from './types/network-policy.ts';
import { service, withServerChoices } from './types/service.ts';

/** One kind of the Kubernetes API. */
export interface Kind {
  name: string;
  /** Calico, Antrea and Knative have kinds of the same names in groups of their own. */
  apiVersion: string;
  /** Lists it across all namespaces. */
  path: string;
  /** Terraform's name for it, without `_v1`. */
  resource: string;
  type: AssessedType;
  /** Takes from the live form what the server chose as a result of other fields. */
  reconcile?(expected: Partial<Form>, live: Form): Partial<Form>;
}

export const NAMESPACES: Kind = {
  name: 'Namespace',
  apiVersion: 'v1',
  path: '/api/v1/namespaces',
  resource: 'kubernetes_namespace',
  type: { ...namespace, assess: assessNamespace },
};

export const NETWORK_POLICIES: Kind = {
  name: 'NetworkPolicy',
  apiVersion: 'networking.k8s.io/v1',
  path: '/apis/networking.k8s.io/v1/networkpolicies',
  resource: 'kubernetes_network_policy',
  type: { ...networkPolicy, assess: assessPolicy },
};

const SERVICES: Kind = {
  name: 'Service',
  apiVersion: 'v1',
  path: '/api/v1/services',
  resource: 'kubernetes_service',
  type: { ...service, assess: assessService },
  reconcile: withServerChoices,
};

export const KINDS: readonly Kind[] = [NAMESPACES, SERVICES, NETWORK_POLICIES];

export function kindNamed(apiVersion: unknown, name: unknown): Kind | undefined {
  return KINDS.find((kind) => kind.name === name && kind.apiVersion === apiVersion);
}

/** The key is the provider's id: `name` for a namespace, `namespace/name` for the rest. */
export function identityOf(
  kind: Kind,
  name: string,
  within?: string | null,
): Pick<LiveObject, 'key' | 'name' | 'parent'> {
  if (kind === NAMESPACES) return { key: name, name };
  const parent: ObjectRef = { type: namespace.name, key: within || 'default' };
  return { key: `${parent.key}/${name}`, name, parent };
}
