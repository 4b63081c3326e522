import { cached } from '../../../collections.ts';
import { matches } from '../selectors.ts';
import { NAME_LABEL } from '../types/metadata.ts';
import type { Peer, Policy } from '../types/network-policy.ts';
import { type Cover, coverOf } from './cover.ts';
import { ANY_PEER, ANY_PORT, addresses, anything, EVERY_ADDRESS, labelled, oneOf, PEER, ports } from './dimensions.ts';
import type { Box } from './search.ts';
import { type Direction, governs, type View } from './view.ts';

/** Every flow of the namespace. */
export function allTraffic({ labels }: View): Box {
  const names = [...labels.keys()];
  return [ANY_PEER, anything(PEER, names), ANY_PORT, ...labelled('peer-namespace', [`${NAME_LABEL} notin (${names})`])];
}

export function allowedBy(policy: Policy, view: View, direction: Direction): Box[] {
  const { form } = policy;
  return (governs(policy, direction) ? form[direction] : []).flatMap((rule) => {
    const peers = rule.peers.length > 0 ? rule.peers.flatMap((peer) => boxesOf(peer, view)) : [[]];
    const rest = [...labelled('pod', form.pod_selector), ...(rule.ports.length > 0 ? [ports(rule.ports)] : [])];
    return peers.map((peer) => [...peer, ...rest]);
  });
}

function boxesOf({ cidr, except, namespace_selector, pod_selector = [] }: Peer, view: View): Box[] {
  if (cidr) {
    // Pod addresses are not known here, but all addresses include them.
    const pods = EVERY_ADDRESS.includes(cidr) && !except ? [[oneOf(PEER, [...view.labels.keys(), null])]] : [];
    return [[addresses([cidr], except)], ...pods];
  }
  const pods = labelled('peer-pod', pod_selector);
  if (!namespace_selector) return [[oneOf(PEER, [view.namespace]), ...pods]];
  const known = [...view.labels].flatMap(([name, labels]) =>
    matches(namespace_selector, { ...labels, [NAME_LABEL]: name }) ? name : [],
  );
  return [
    [oneOf(PEER, [null]), ...labelled('peer-namespace', namespace_selector), ...pods],
    [oneOf(PEER, known), ...pods],
  ];
}

const covers = new WeakMap<View, Map<Direction, { cover: Cover; owners: Map<Box, string> }>>();

/** All that the view's policies allow. It is worked out once for a namespace, however many of them are swapped in turn. */
export function allowedIn(view: View, direction: Direction): Cover {
  const { swap } = view;
  const base = swap?.base ?? view;
  const { cover, owners } = cached(
    cached(covers, base, () => new Map()),
    direction,
    () => {
      const owned = base
        .policiesNear([])
        .flatMap((policy) => allowedBy(policy, base, direction).map((box) => [box, policy.key] as const));
      return { cover: coverOf(owned.map(([box]) => box)), owners: new Map(owned) };
    },
  );
  if (!swap) return cover;
  const swapped = coverOf(swap.policy ? allowedBy(swap.policy, view, direction) : []);
  return (point) => swapped(point) ?? cover(point, (box: Box) => owners.get(box) !== swap.key);
}
