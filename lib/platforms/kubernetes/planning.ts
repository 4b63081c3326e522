import type { Planning } from '../../contract/planning.ts';
import { isUnknown, type LiveObject } from '../../estate/form.ts';
import { recordsAt, stringsIn, textAt } from '../../json.ts';
import { HOLES, isHole } from '../../state/plan-values.ts';
import { networkPolicy, type Peer, type PolicyForm } from './types/network-policy.ts';

const MANIFEST = 'kubernetes_manifest';
const NAMESPACE = /^kubernetes_namespace(?:_v1)?$/;

export const planning: Planning = {
  // The id is made of the name and namespace. A manifest's `object` is padded with unknowns that `manifest` lacks.
  identify(type, after) {
    if (type === MANIFEST) return {};
    const steps = NAMESPACE.test(type) ? ['name'] : ['namespace', 'name'];
    const names = steps.map((step) => textAt(after, `metadata.0.${step}`));
    return names.some((name) => !name || isHole(name)) ? {} : { id: names.join('/') };
  },
  pending(type, after) {
    const [metadata] = recordsAt(after, 'metadata');
    return NAMESPACE.test(type)
      ? { ...after, metadata: [{ ...metadata, annotations: { planned: 'yes' } }] }
      : undefined;
  },
  applied({ type, after }) {
    const isSent = after?.manifest !== HOLES.withheld && after?.manifest !== HOLES.unchanged;
    return type === MANIFEST && after?.manifest && isSent ? { ...after, object: null } : after;
  },
  leeway: { node_port: 'nothing', cluster_ip: 'nothing', uid: 'nothing', session_affinity_config: 'nothing' },
  extremes,
  mayDecideTraffic({ type, before, after }) {
    const kind = type === MANIFEST ? textAt(after ?? before, 'manifest.kind') : type.replaceAll('_', '');
    return (
      !kind || isHole(kind) || /policy|ingress|gateway|route|namespace|labels|service(?!account|monitor)/i.test(kind)
    );
  },
};

type Rules = PolicyForm['ingress'];

const DIRECTIONS = ['ingress', 'egress'] as const;

function holdsUnknown(value: unknown): boolean {
  return stringsIn(value).some(isUnknown);
}

/** Policies only ever allow. So the widest reading lets an unknown peer or port be any, and the narrowest drops it. */
function extremes({ type, form, unknown = [] }: LiveObject): ReturnType<NonNullable<Planning['extremes']>> {
  const open = DIRECTIONS.filter((direction) => unknown.includes(direction));
  if (type !== networkPolicy.name || open.length === 0) return undefined;
  if (unknown.includes('pod_selector') || unknown.includes('policy_types')) return undefined;
  const reading = (partly: (rules: Rules) => Rules, wholly: Rules): PolicyForm => {
    const rules = open.map((way) => [way, holdsUnknown(form[way]) ? partly(form[way] as Rules) : wholly]);
    return { ...form, ...Object.fromEntries(rules) };
  };
  return { widest: reading(widest, [{ peers: [], ports: [] }]), narrowest: reading(narrowest, []) };
}

function known<T>(items: readonly T[]): T[] {
  return items.filter((item) => !holdsUnknown(item));
}

function widest(rules: Rules): Rules {
  const widen = (peer: Peer): Peer =>
    Object.fromEntries(Object.entries(peer).map(([key, value]) => [key, Array.isArray(value) ? known(value) : value]));
  return rules.map(({ peers, ports }) => ({
    peers: peers.some(({ cidr }) => holdsUnknown(cidr)) ? [] : peers.map(widen),
    ports: holdsUnknown(ports) ? [] : ports,
  }));
}

function narrowest(rules: Rules): Rules {
  const isEmptied = (items: readonly unknown[]): boolean => items.length > 0 && known(items).length === 0;
  return rules
    .filter(({ peers, ports }) => !isEmptied(peers) && !isEmptied(ports))
    .map(({ peers, ports }) => ({ peers: known(peers), ports: known(ports) }));
}
