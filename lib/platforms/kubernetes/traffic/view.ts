import { append, cached, groupBy, unique } from '../../../collections.ts';
import type { Estate } from '../../../estate/estate.ts';
import { hasPluginPolicies, namespaceNamed, policiesIn } from '../lookups.ts';
import { equalitiesOf, plainlyDisjoint, type Selector } from '../selectors.ts';
import type { Labels } from '../types/metadata.ts';
import type { Policy } from '../types/network-policy.ts';

export const DIRECTIONS = ['ingress', 'egress'] as const;
export type Direction = (typeof DIRECTIONS)[number];

export const POLICY_TYPES = { ingress: 'Ingress', egress: 'Egress' } as const;

/** All that decides what one namespace's pods may receive and send. */
export interface View {
  namespace: string;
  /** The labels of this namespace, and of any other that matters by name. The rest may have any labels. */
  labels: ReadonlyMap<string, Labels>;
  /** A network plug-in's own policies have a say too. */
  isPartial?: boolean;
  /** The policies that may select some of the same pods. The empty selector gives them all. */
  policiesNear(selector: Selector): readonly Policy[];
  /** Present when it is another view, with this policy or none in the place of the one with `key`. */
  swap?: { base: View; key: string; policy?: Policy };
}

export function governs({ form }: Policy, direction: Direction): boolean {
  return form.policy_types.includes(POLICY_TYPES[direction]);
}

export function isolatesEveryPod(policy: Policy, direction: Direction): boolean {
  return governs(policy, direction) && policy.form.pod_selector.length === 0;
}

const isolators = new WeakMap<View, Map<Direction, Policy[]>>();

/** Whether one of the view's policies isolates every pod. */
export function isolatesWhole(view: View, direction: Direction): boolean {
  const { base = view, key, policy } = view.swap ?? {};
  const known: Policy[] = cached(
    cached(isolators, base, () => new Map()),
    direction,
    () => base.policiesNear([]).filter((each) => isolatesEveryPod(each, direction)),
  );
  return known.some((each) => each.key !== key) || (policy !== undefined && isolatesEveryPod(policy, direction));
}

const views = new WeakMap<Estate, Map<string, View>>();

export function viewOf(estate: Estate, namespace: string): View {
  return cached(
    cached(views, estate, () => new Map()),
    namespace,
    () => ({
      ...viewWith(namespace, namespaceNamed(estate, namespace)?.form.labels ?? {}, policiesIn(estate, namespace)),
      isPartial: hasPluginPolicies(estate, namespace),
    }),
  );
}

/** Policies are filed by the labels that they ask for, so one for `app=web` never meets a thousand for other apps. */
export function viewWith(namespace: string, labels: Labels, policies: readonly Policy[]): View {
  const families = groupBy(policies, ({ form }) => [...equalitiesOf(form.pod_selector).keys()].join());
  const filed = new Map<string, Policy[]>();
  for (const [keys, family] of families) {
    for (const policy of family) {
      for (const requirement of policy.form.pod_selector) append(filed, `${keys} ${requirement}`, policy);
    }
  }
  const policiesNear = (selector: Selector): readonly Policy[] => {
    const wanted = equalitiesOf(selector);
    if (wanted.size === 0) return policies;
    return [...families].flatMap(([keys, family]) => {
      const shared = keys.split(',').flatMap((key) => wanted.get(key) ?? []);
      const lists = shared.map((requirement) => filed.get(`${keys} ${requirement}`) ?? []);
      const shortest = lists.reduce((best, list) => (list.length < best.length ? list : best), family);
      return shortest.filter(({ form }) => !plainlyDisjoint(selector, form.pod_selector));
    });
  };
  return { namespace, labels: new Map([[namespace, labels]]), policiesNear };
}

/** The policies of the view that may select some of the pods that these do. */
export function neighboursOf(policies: readonly Policy[], view: View): readonly Policy[] {
  const selectors = new Map(policies.map(({ form }) => [form.pod_selector.join(), form.pod_selector]));
  const [first = [], ...others] = [...selectors.values()].map(view.policiesNear);
  return others.length > 0 ? unique(first.concat(...others)) : first;
}

export function withPolicy(base: View, key: string, policy: Policy | undefined): View {
  const policiesNear = (selector: Selector): Policy[] => [
    ...base.policiesNear(selector).filter((other) => other.key !== key),
    ...(policy ? [policy] : []),
  ];
  return { ...base, policiesNear, swap: { base, key, policy } };
}

/** The part of a view that bears on the pods of some policies, with other labels on one namespace. */
export function withLabels(view: View, policies: readonly Policy[], namespace: string, labels: Labels): View {
  const part = viewWith(view.namespace, {}, neighboursOf(policies, view));
  return { ...part, isPartial: view.isPartial, labels: new Map(view.labels).set(namespace, labels) };
}
