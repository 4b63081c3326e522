import * as z from 'zod';
import type { Difference } from '../../../difference/types.ts';
import type { Assessment, Drift } from '../../../drift/types.ts';
import { type Codec, flag, mapOf, repetitive, text } from '../../../estate/codecs.ts';
import { type FieldTable, nounOf } from '../../../estate/object-type.ts';
import { isRecord, pick } from '../../../json.ts';
import { capitalize } from '../../../text.ts';

export type Labels = Readonly<Record<string, string>>;

/** The server gives every namespace this label. */
export const NAME_LABEL = 'kubernetes.io/metadata.name';

/** Where tools keep their own notes. A refresh copies these into state, and they move on. */
const BOOKKEEPING =
  /^(?:kubectl\.kubernetes\.io\/last-applied-configuration|cloud\.google\.com\/neg-status|cattle\.io\/status|field\.cattle\.io\/publicEndpoints|metallb\.[\w.]+\/ip-allocated-from-pool)$/;

/** The provider hides every key whose prefix merely ends in this, and so never records one that is not configured. */
const HIDDEN_BY_PROVIDER = /^[^/]*kubernetes\.io(?:\/|$)/;

const ADDED_BY_CONTROLLERS =
  /^(?:(?:[^/]+\.)?(?:cattle\.io|openshift\.io)\/|cloud\.google\.com\/neg$|networking\.gke\.io\/(?:backend-service|target-pool)$|kubernetes\.digitalocean\.com\/load-balancer-id$|olm\.operatorgroup\.uid\/|ncp\/(?:internal_ip_for_policy|snat_ip|error))/;

/** Keys under kubernetes.io that people set, and that change behaviour. */
const SET_BY_PEOPLE =
  /^(?:(?:app|service\.beta|pod-security)\.kubernetes\.io\/|service\.kubernetes\.io\/(?:service-proxy-name|topology-)|scheduler\.alpha\.kubernetes\.io\/)/;

/** Whether a label or annotation may appear without anyone having changed anything. */
export function isSetByCluster(key: string): boolean {
  return (HIDDEN_BY_PROVIDER.test(key) && !SET_BY_PEOPLE.test(key)) || ADDED_BY_CONTROLLERS.test(key);
}

export const labelMap: Codec<Record<string, string>> = repetitive(
  z.preprocess(
    (input) =>
      isRecord(input)
        ? Object.fromEntries(Object.entries(input).filter(([key, value]) => value !== null && !BOOKKEEPING.test(key)))
        : input,
    mapOf(text),
  ),
);

export const metadataFields = {
  labels: { as: labelMap, api: 'metadata.labels', state: 'metadata.0.labels', compare: 'always', severity: 'low' },
  annotations: {
    as: labelMap,
    api: 'metadata.annotations',
    state: 'metadata.0.annotations',
    compare: 'always',
    severity: 'low',
  },
  uid: { as: text, api: 'metadata.uid', state: 'metadata.0.uid', compare: 'if-set', severity: 'low' },
  terminating: { as: flag, api: (item) => Boolean(pick(item, 'metadata.deletionTimestamp')), compare: 'always' },
} satisfies FieldTable;

export function hasChanged({ changes }: Pick<Difference, 'changes'>, ...fields: string[]): boolean {
  return changes.some(({ field = '' }) => fields.includes(field));
}

const CHOSEN_BY_SERVER = ['uid', 'cluster_ip', 'node_port', 'health_check_node_port'];

/** For an object that is on its way out, was made again or was renumbered. Applying mends none of these. */
export function assessLifecycle(drift: Drift): Assessment | undefined {
  const subject = `${capitalize(nounOf(drift.type))} ${drift.live?.key}`;
  if (hasChanged(drift, 'terminating')) {
    return {
      title: `${subject} is being deleted`,
      fix: 'A deletion cannot be called off. Wait until it is gone, then apply to make it again. If it stays, its finalizers name what holds it.',
    };
  }
  if (!drift.changes.every(({ field = '' }) => CHOSEN_BY_SERVER.includes(field)) || !drift.changes[0]) return undefined;
  return {
    title: hasChanged(drift, 'uid') ? `${subject} was deleted and made again` : undefined,
    fix: 'Unless the configuration sets these values, the server chose them, and applying changes nothing. Find out who did this, then record it with "terraform apply -refresh-only".',
  };
}
