import type { Estate } from '../../../estate/estate.ts';
import { namespaceNamed, policiesIn } from '../lookups.ts';
import { matches, plainlyDisjoint } from '../selectors.ts';
import { type Labels, NAME_LABEL } from '../types/metadata.ts';
import type { Peer, Policy } from '../types/network-policy.ts';
import { ANY_PEER, ANY_PORT, addresses, anything, EVERY_ADDRESS, labelled, oneOf, PEER, ports } from './dimensions.ts';
import { type Box, findPoint, type Point } from './search.ts';

export const DIRECTIONS = ['ingress', 'egress'] as const;
export type Direction = (typeof DIRECTIONS)[number];

export const POLICY_TYPES = { ingress: 'Ingress', egress: 'Egress' } as const;

/** All that decides what one namespace's pods may receive and send. */
export interface View {
  namespace: string;
  policies: readonly Policy[];
  /** The labels of this namespace, and of any other that matters by name. The rest may have any labels. */
  labels: ReadonlyMap<string, Labels>;
}

export function viewOf(estate: Estate, namespace: string): View {
  const labels = new Map([[namespace, namespaceNamed(estate, namespace)?.form.labels ?? {}]]);
  return { namespace, policies: policiesIn(estate, namespace), labels };
}

export function governs({ form }: Policy, direction: Direction): boolean {
  return form.policy_types.includes(POLICY_TYPES[direction]);
}

export function isolatesEveryPod(policy: Policy, direction: Direction): boolean {
  return governs(policy, direction) && policy.form.pod_selector.length === 0;
}

/** The pods that get only what some policy allows. */
function isolated(policies: readonly Policy[], direction: Direction): Box[] {
  const selectors = policies.filter((policy) => governs(policy, direction)).map(({ form }) => form.pod_selector);
  if (selectors.some(({ length }) => length === 0)) return [[]];
  return [...new Map(selectors.map((selector) => [selector.join(), labelled('pod', selector)])).values()];
}

export function allowed(view: View, direction: Direction, policies: readonly Policy[]): Box[] {
  return policies
    .filter((policy) => governs(policy, direction))
    .flatMap(({ form }) =>
      form[direction].flatMap((rule) => {
        const peers = rule.peers.length > 0 ? rule.peers.flatMap((peer) => boxesOf(peer, view)) : [[]];
        const rest = [...labelled('pod', form.pod_selector), ...(rule.ports.length > 0 ? [ports(rule.ports)] : [])];
        return peers.map((peer) => [...peer, ...rest]);
      }),
    );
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

/**
 * A flow within `scope` that `before` denies and `after` allows, either because one of `suspects` allows it, or because
 * one of them no longer isolates its pod.
 */
export function findOpening(
  before: View,
  after: View,
  direction: Direction,
  suspects: ReadonlySet<string>,
  scope: Box,
): Point | 'undecided' | undefined {
  const suspectsIn = ({ policies }: View): Policy[] =>
    policies.filter((policy) => suspects.has(policy.key) && governs(policy, direction));
  const [were, are] = [suspectsIn(before), suspectsIn(after)];
  const selectors = [...were, ...are].map(({ form }) => form.pod_selector);
  const neighboursIn = ({ policies }: View): Policy[] =>
    policies.filter(({ form }) => selectors.some((selector) => !plainlyDisjoint(selector, form.pod_selector)));
  const search = (boxes: Box[], others: Box[]): ReturnType<typeof findPoint> => {
    if (boxes.length === 0 || others.some(({ length }) => length === 0)) return undefined;
    const everything = [...allTraffic(after), ...scope];
    const wasAllowed = allowed(before, direction, neighboursIn(before));
    return findPoint(
      boxes.map((box) => [...everything, ...box]),
      [...others, ...wasAllowed],
    );
  };

  const wasIsolated = isolated(neighboursIn(before), direction);
  return (
    search(isolated(were, direction), isolated(neighboursIn(after), direction)) ??
    search(
      allowed(after, direction, are).flatMap((box) => wasIsolated.map((pods) => [...box, ...pods])),
      [],
    )
  );
}

export interface Gap {
  /** The policies that open every pod, on every TCP port, to every address or to every pod of the cluster. With none, the default deny itself is missing. */
  allowAll: readonly Policy[];
}

/** What keeps a namespace from denying one direction by default, if anything does. */
export function gapIn(view: View, direction: Direction): Gap | undefined {
  const covering = view.policies.filter((policy) => isolatesEveryPod(policy, direction));
  const allowAll = covering.filter((policy) => allowsAll(policy, view, direction));
  return covering.length === 0 || allowAll.length > 0 ? { allowAll } : undefined;
}

const ALL_TCP = ports(['tcp']);
const EVERY_PEER_OF_A_KIND = [...EVERY_ADDRESS.map((range) => addresses([range])), oneOf(PEER, [null])];

function allowsAll(policy: Policy, view: View, direction: Direction): boolean {
  const boxes = allowed(view, direction, [policy]);
  // Egress that stays within the cluster still denies all the rest.
  const peers = direction === 'ingress' ? EVERY_PEER_OF_A_KIND : EVERY_PEER_OF_A_KIND.slice(0, -1);
  return boxes.length > 0 && peers.some((peer) => !findPoint([[...allTraffic(view), peer, ALL_TCP]], boxes));
}
