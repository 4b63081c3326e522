import * as z from 'zod';
import type { ChangedBy } from '../../estate/form.ts';
import { pick } from '../../estate/object-type.ts';
import { isRecord } from '../../json.ts';
import { compareText } from '../../text.ts';
import { type Kind, NAMESPACES } from './kinds.ts';

const writeSchema = z.object({
  manager: z.string().default(''),
  time: z.string().default(''),
  subresource: z.string().optional(),
  fieldsV1: z.unknown().optional(),
});

export const metadataSchema = z.looseObject({
  name: z.string().min(1),
  namespace: z.string().optional(),
  // It only adds detail, so an odd one costs nothing else.
  managedFields: z.array(writeSchema).catch([]),
});

type Metadata = z.output<typeof metadataSchema>;

const TERRAFORM = /^(?:HashiCorp|Terraform|terraform-provider-kubernetes)/;

/**
 * The program that last wrote the object, unless that was Terraform. Removing a field leaves no entry, so naming
 * Terraform, or anyone before it, would blame the wrong party.
 */
export function changedBy({ managedFields }: Metadata): ChangedBy | undefined {
  const isTerraform = ({ manager }: { manager: string }): number => Number(TERRAFORM.test(manager));
  const [last] = managedFields
    .filter(({ subresource, fieldsV1 }) => !subresource && setsComparedField(fieldsV1))
    .sort((a, b) => compareText(b.time, a.time) || isTerraform(a) - isTerraform(b));
  return last?.manager && !isTerraform(last) ? { user: last.manager, at: last.time || undefined } : undefined;
}

function setsComparedField(fields: unknown): boolean {
  const paths = ['f:spec', 'f:metadata.f:labels', 'f:metadata.f:annotations'];
  return !isRecord(fields) || paths.some((path) => pick(fields, path));
}

/** Those of Kubernetes itself, and those that OpenShift, GKE, EKS, AKS and Tanzu install. */
const SYSTEM_NAMESPACE =
  /^(?:kube-(?:system|public|node-lease)|openshift(?:-.+)?|gke-(?:managed-.+|gmp-system)|gmp-(?:system|public)|amazon-guardduty|aks-command|vmware-system-.+|tkg-system(?:-.+)?)$/;

export function isSystemNamespace(name: string): boolean {
  return SYSTEM_NAMESPACE.test(name);
}

const WELL_KNOWN = new Set(['Namespace default', 'Service default/kubernetes', 'Service kube-system/kube-dns']);

/** Whether the cluster or one of its controllers made the object. */
export function isBuiltIn(
  kind: Kind,
  key: string,
  item: { metadata: Metadata; spec?: Record<string, unknown> },
): boolean {
  const { metadata, spec } = item;
  const isAddOn = isRecord(metadata.labels) && 'addonmanager.kubernetes.io/mode' in metadata.labels;
  if (WELL_KNOWN.has(`${kind.name} ${key}`) || isAddOn || pick(metadata, 'ownerReferences.0')) return true;
  if (kind === NAMESPACES) return isSystemNamespace(key);
  // A system namespace must not be a place to hide a way in.
  const isExposed = spec?.type === 'LoadBalancer' || spec?.type === 'NodePort' || pick(spec, 'externalIPs.0');
  const isHandMade = metadata.managedFields.some(({ manager }) => manager.startsWith('kubectl'));
  return isSystemNamespace(metadata.namespace ?? '') && !isExposed && !isHandMade;
}
