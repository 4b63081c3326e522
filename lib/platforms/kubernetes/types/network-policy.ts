import * as z from 'zod';
import {
  address,
  addressSet,
  block,
  type Codec,
  lowerCase,
  number,
  repetitive,
  setOf,
  text,
} from '../../../estate/codecs.ts';
import type { LiveObject, Value } from '../../../estate/form.ts';
import { defineObjectType, type FieldTable, type FormOfTable } from '../../../estate/object-type.ts';
import { asList, pick } from '../../../json.ts';
import { type Selector, selector } from '../selectors.ts';
import { metadataFields } from './metadata.ts';

/** Either a block of addresses, or pods. Without `namespace_selector`, the pods are in the policy's own namespace. */
export type Peer = {
  cidr?: string;
  except?: readonly string[];
  namespace_selector?: Selector;
  pod_selector?: Selector;
};

/** No peers means any peer, and no ports any port. A port reads `tcp/443`, `tcp/8000-8100`, `tcp/http` or `tcp`. */
type PolicyRule = { peers: readonly Peer[]; ports: readonly string[] };

/** State holds a list of none or one, where the API holds an object. An empty block differs from none: it means "all". */
function optional<V extends Value>(codec: Codec<V>): Codec<V | null> {
  return z.preprocess((input) => {
    const blocks = asList(input);
    return blocks.length === 0 ? null : (blocks[0] ?? {});
  }, codec.nullable());
}

const peer: Codec<Peer> = block(
  {
    ip_block: optional(block({ cidr: address, except: addressSet })),
    namespace_selector: optional(selector),
    pod_selector: optional(selector),
  },
  { ip_block: 'ipBlock', namespace_selector: 'namespaceSelector', pod_selector: 'podSelector' },
).transform(({ ip_block, namespace_selector, pod_selector }): Peer => {
  if (ip_block?.cidr) return ip_block.except.length > 0 ? ip_block : { cidr: ip_block.cidr };
  if (!namespace_selector) return { pod_selector: pod_selector ?? [] };
  return pod_selector?.length ? { namespace_selector, pod_selector } : { namespace_selector };
});

const port: Codec<string> = block(
  { protocol: lowerCase, port: text, end_port: number },
  { end_port: 'endPort' },
).transform(
  ({ protocol, port, end_port }) =>
    `${protocol || 'tcp'}${port && `/${port}`}${end_port > Number(port) ? `-${end_port}` : ''}`,
);

function rules(peersKey: 'from' | 'to'): Codec<PolicyRule[]> {
  return repetitive(setOf(block({ peers: setOf(peer), ports: setOf(port) }, { peers: peersKey })));
}

/** As the server fills it in. */
function policyTypes(item: unknown): unknown {
  const given = asList(pick(item, 'spec.policyTypes'));
  if (given.length > 0) return given;
  return pick(item, 'spec.egress.0') ? ['Ingress', 'Egress'] : ['Ingress'];
}

const fields = {
  ...metadataFields,
  pod_selector: {
    as: repetitive(optional(selector).transform((given) => given ?? [])),
    api: 'spec.podSelector',
    state: 'spec.0.pod_selector',
    compare: 'always',
  },
  policy_types: {
    as: repetitive(setOf(z.enum(['Ingress', 'Egress']))),
    api: policyTypes,
    state: 'spec.0.policy_types',
  },
  ingress: { as: rules('from'), api: 'spec.ingress', state: 'spec.0.ingress', compare: 'always' },
  egress: { as: rules('to'), api: 'spec.egress', state: 'spec.0.egress', compare: 'always' },
} satisfies FieldTable;

export type PolicyForm = FormOfTable<typeof fields>;
export type Policy = LiveObject<PolicyForm>;

export const networkPolicy = defineObjectType({ name: 'network-policy', fields });
