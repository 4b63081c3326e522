import { cached } from '../../../collections.ts';
import { matches } from '../selectors.ts';
import { NAME_LABEL } from '../types/metadata.ts';
import type { Peer, Policy } from '../types/network-policy.ts';
import { ANY_PEER, ANY_PORT, addresses, anything, EVERY_ADDRESS, labelled, oneOf, PEER, ports } from './dimensions.ts';
import { type Box, findPoint, type Point } from './search.ts';
import { type Direction, governs, neighboursOf, type View } from './view.ts';

export function isolatesEveryPod(policy: Policy, direction: Direction): boolean {
  return governs(policy, direction) && policy.form.pod_selector.length === 0;
}

/** The pods that get only what some policy allows. */
function isolated(policies: readonly Policy[], direction: Direction): Box[] {
  if (policies.some((policy) => isolatesEveryPod(policy, direction))) return [[]];
  const selectors = policies.filter((policy) => governs(policy, direction)).map(({ form }) => form.pod_selector);
  return [...new Map(selectors.map((selector) => [selector.join(), labelled('pod', selector)])).values()];
}

/** A policy's boxes depend on nothing else but the labels of namespaces, and each neighbour's search needs them. */
const knownBoxes = { ingress: new WeakMap<object, Map<Policy, Box[]>>(), egress: new WeakMap() };

export function allowed(view: View, direction: Direction, policies: readonly Policy[]): Box[] {
  const known: Map<Policy, Box[]> = cached(knownBoxes[direction], view.labels, () => new Map());
  const boxes: Box[] = [];
  for (const policy of policies) {
    for (const box of known.get(policy) ?? cached(known, policy, () => allowedBy(policy, view, direction)))
      boxes.push(box);
  }
  return boxes;
}

function allowedBy(policy: Policy, view: View, direction: Direction): Box[] {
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
  const known = [...view.labels].filter(([name, labels]) =>
    matches(namespace_selector, { ...labels, [NAME_LABEL]: name }),
  );
  return [
    [oneOf(PEER, [null]), ...labelled('peer-namespace', namespace_selector), ...pods],
    [
      oneOf(
        PEER,
        known.map(([name]) => name),
      ),
      ...pods,
    ],
  ];
}

/** Every flow of the namespace. */
export function allTraffic({ labels }: View): Box {
  const names = [...labels.keys()];
  return [ANY_PEER, anything(PEER, names), ANY_PORT, ...labelled('peer-namespace', [`${NAME_LABEL} notin (${names})`])];
}

/** A namespace at one moment, with those of its policies that a difference concerns. */
export interface Side {
  view: View;
  suspects: readonly Policy[];
}

/**
 * A flow within `scope` that `before` denies and `after` allows, either because one of the suspects allows it, or
 * because one of them no longer isolates its pod.
 */
export function findOpening(
  before: Side,
  after: Side,
  direction: Direction,
  scope: Box,
): Point | 'undecided' | undefined {
  const suspectsOf = ({ suspects }: Side): Policy[] => suspects.filter((policy) => governs(policy, direction));
  const [were, are] = [suspectsOf(before), suspectsOf(after)];
  if (were.length + are.length === 0) return undefined;
  const [earlier = [], later = []] = [before, after].map(({ view }) => neighboursOf([...were, ...are], view));
  const search = (boxes: Box[], others: Box[]): ReturnType<typeof findPoint> => {
    if (boxes.length === 0 || others.some(({ length }) => length === 0)) return undefined;
    const everything = [...allTraffic(after.view), ...scope];
    return findPoint(
      boxes.map((box) => [...everything, ...box]),
      others.concat(allowed(before.view, direction, earlier)),
    );
  };

  const unguarded = search(isolated(were, direction), isolated(later, direction));
  if (typeof unguarded === 'object') return unguarded;
  // A plug-in's policy, such as a baseline deny, may have isolated pods that no policy here selects.
  const wasIsolated = before.view.isPartial ? [[]] : isolated(earlier, direction);
  const allowances = allowed(after.view, direction, are).flatMap((box) => wasIsolated.map((pods) => [...box, ...pods]));
  return search(allowances, []) ?? unguarded;
}

export interface Gap {
  /**
   * The policies that open every pod, on every TCP port, to every address or to every pod of the cluster. With none,
   * the default deny itself is missing, unless the search `isUndecided`.
   */
  allowAll: readonly Policy[];
  isUndecided: boolean;
}

/** What keeps these policies of a namespace from denying one direction by default, if anything does. */
export function gapAmong(policies: readonly Policy[], view: View, direction: Direction): Gap | undefined {
  const covering = policies.filter((policy) => isolatesEveryPod(policy, direction));
  const answers = covering.map((policy) => allowsAll(policy, view, direction));
  if (covering.length > 0 && !answers.some(Boolean)) return undefined;
  const allowAll = covering.filter((_, index) => answers[index] === true);
  return { allowAll, isUndecided: allowAll.length === 0 && covering.length > 0 };
}

const ALL_TCP = ports(['tcp']);
const EVERY_PEER_OF_A_KIND = [...EVERY_ADDRESS.map((range) => addresses([range])), oneOf(PEER, [null])];

function allowsAll(policy: Policy, view: View, direction: Direction): boolean | 'undecided' {
  const boxes = allowed(view, direction, [policy]);
  if (boxes.length === 0) return false;
  // Egress that stays within the cluster still denies all the rest.
  const peers = direction === 'ingress' ? EVERY_PEER_OF_A_KIND : EVERY_PEER_OF_A_KIND.slice(0, -1);
  const denied = peers.map((peer) => findPoint([[...allTraffic(view), peer, ALL_TCP]], boxes));
  return denied.includes(undefined) || (denied.includes('undecided') && 'undecided');
}
