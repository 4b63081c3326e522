import type { Estate } from '../../../estate/estate.ts';
import type { Flow } from '../../../findings/schema.ts';
import { namespaceNamed, policiesIn } from '../lookups.ts';
import { type Labels, NAME_LABEL } from '../types/metadata.ts';
import { addressAt, labelsAt, PEER, PORT } from './dimensions.ts';
import { type Direction, governs } from './policies.ts';
import type { Point } from './search.ts';

export type Packet = Pick<Flow, 'from' | 'to' | 'service' | 'certain'>;

/** The packet at a point of a namespace's traffic. There is none for a named port, whose number only a pod knows. */
export function packetAt(point: Point, namespace: string, direction: Direction, estate: Estate): Packet | undefined {
  const service = String(point.get(PORT));
  if (!/\/\d+$/.test(service)) return undefined;
  const pod = { name: `${podWith(labelsAt(point, 'pod'))} in ${namespace}` };
  const { end, isCertain } = farEnd(point, direction, estate);
  const ends = direction === 'ingress' ? { from: end, to: pod } : { from: pod, to: end };
  return { ...ends, service, ...(!isCertain && { certain: false }) };
}

/** Between two pods, the far end's own policies have a say too. */
function farEnd(point: Point, direction: Direction, estate: Estate): { end: Flow['from']; isCertain: boolean } {
  const peer = point.get(PEER);
  if (typeof peer === 'bigint') return { end: { ip: addressAt(peer) }, isCertain: true };
  const labels = labelsAt(point, 'peer-namespace');
  const name = peer ?? labels[NAME_LABEL];
  const opposite = direction === 'ingress' ? 'egress' : 'ingress';
  const place = name ?? (spell(labels) ? `a namespace with ${spell(labels)}` : 'another namespace');
  return {
    end: { name: `${podWith(labelsAt(point, 'peer-pod'))} in ${place}` },
    isCertain:
      name !== undefined &&
      Object.keys(labels).length <= 1 &&
      namespaceNamed(estate, name) !== undefined &&
      !policiesIn(estate, name).some((policy) => governs(policy, opposite)),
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
