import * as z from 'zod';
import type { LiveObject } from '../../estate/form.ts';
import { isRecord, pick } from '../../json.ts';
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

type Write = Metadata['managedFields'][number];

function isTerraform({ manager }: Write): boolean {
  return TERRAFORM.test(manager);
}

/** One entry for each program that set some of what is compared, latest first. */
function writesOf({ managedFields }: Metadata): Write[] {
  return managedFields
    .filter(({ subresource, fieldsV1 }) => !subresource && setsComparedField(fieldsV1))
    .sort((a, b) => compareText(b.time, a.time) || Number(isTerraform(a)) - Number(isTerraform(b)));
}

export function isLastWrittenByTerraform(metadata: Metadata): boolean {
  return writesOf(metadata).slice(0, 1).some(isTerraform);
}

/**
 * The program that made the object, and the one that last wrote it unless that was Terraform. Removing a field leaves
 * no entry, so naming Terraform, or anyone before it, would blame the wrong party.
 */
export function writersOf(metadata: Metadata): Pick<LiveObject, 'changedBy' | 'createdBy'> {
  const writes = writesOf(metadata);
  const [last] = writes;
  // An entry's time moves with each write, so the maker is known only while it is alone or has not written again.
  const first = writes.length === 1 ? last : writes.findLast(({ time }) => time === metadata.creationTimestamp);
  return {
    changedBy: last?.manager && !isTerraform(last) ? { user: last.manager, at: last.time || undefined } : undefined,
    createdBy: first?.manager || undefined,
  };
}

function setsComparedField(fields: unknown): boolean {
  const paths = ['f:spec', 'f:specs', 'f:metadata.f:labels', 'f:metadata.f:annotations'];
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
