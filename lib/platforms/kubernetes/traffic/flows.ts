import type { Estate } from '../../../estate/estate.ts';
import type { Flow } from '../../../findings/schema.ts';
import { hasPluginPolicies, isGoverned, namespaceNamed } from '../lookups.ts';
import { type Labels, NAME_LABEL } from '../types/metadata.ts';
import { addressAt, labelsAt, PEER, PORT } from './dimensions.ts';
import type { Point } from './search.ts';
import type { Direction } from './view.ts';

export type Packet = Pick<Flow, 'from' | 'to' | 'service' | 'certain'>;

/** The packet at a point of a namespace's traffic. A named port, such as `tcp/admin`, is open only if a pod has one. */
export function packetAt(point: Point, namespace: string, direction: Direction, estate: Estate): Packet {
  const service = String(point.get(PORT));
  const pod = { name: `${podWith(labelsAt(point, 'pod'))} in ${namespace}` };
  const { end, isCertain } = farEnd(point, direction, estate);
  const ends = direction === 'ingress' ? { from: end, to: pod } : { from: pod, to: end };
  const isDoubtful = !isCertain || !/\/\d+$/.test(service) || hasPluginPolicies(estate, namespace);
  return { ...ends, service, ...(isDoubtful && { certain: false }) };
}

/** Between two pods, the far end's own policies have a say too. */
function farEnd(point: Point, direction: Direction, estate: Estate): { end: Flow['from']; isCertain: boolean } {
  const peer = point.get(PEER);
  if (typeof peer === 'bigint') return { end: { ip: addressAt(peer) }, isCertain: true };
  const labels = labelsAt(point, 'peer-namespace');
  const name = peer ?? labels[NAME_LABEL];
  const opposite = direction === 'ingress' ? 'Egress' : 'Ingress';
  const place = name ?? (spell(labels) ? `a namespace with ${spell(labels)}` : 'another namespace');
  return {
    end: { name: `${podWith(labelsAt(point, 'peer-pod'))} in ${place}` },
    isCertain:
      name !== undefined &&
      Object.keys(labels).length <= 1 &&
      namespaceNamed(estate, name) !== undefined &&
      !isGoverned(estate, name, opposite) &&
      !hasPluginPolicies(estate, name),
  };
}

function podWith(labels: Labels): string {
  return spell(labels) ? `pod ${spell(labels)}` : 'unlabelled pod';
}

function spell(labels: Labels): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join();
}
