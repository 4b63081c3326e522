import { groupBy } from '../../../collections.ts';
import type { ResourceType } from '../../../drift/types.ts';
import { DriftwallError } from '../../../errors.ts';
import { toSet } from '../../../estate/codecs.ts';
import { type Attributes, expectedForm, type ObjectType } from '../../../estate/object-type.ts';
import { canonical, isRecord, pick } from '../../../json.ts';
import { claimOf, identityIn, inNamespace } from '../claims.ts';
import { KINDS, kindNamed, NETWORK_POLICIES } from '../kinds.ts';
import { networkPolicy, type Peer, type PolicyForm } from './network-policy.ts';

export const manifest: ResourceType = {
  names: ['kubernetes_manifest'],
  object: NETWORK_POLICIES.type,
  claim({ attributes }, context) {
    const configured = unwrap(attributes.manifest);
    const object = unwrap(attributes.object) ?? configured;
    if (!object) throw new DriftwallError('state records no object for it. Run "terraform apply -refresh-only".');
    const kind = kindNamed(object.apiVersion, object.kind);
    if (!kind) return [];
    const recorded = expectedForm(readingApiNames(kind.type), withoutPadding(object, configured) as Attributes);
    const identity = identityIn(kind, object.metadata);
    const imported = !configured && kind === NETWORK_POLICIES && context.estate.get(networkPolicy, identity.key);
    const rules = imported && withEmptySelectorsOf(imported.form, recorded as PolicyForm);
    return claimOf(kind, identity, { ...recorded, ...rules, terminating: false }, context);
  },
  whereToFind({ apiVersion, kind: name, namespace }) {
    const kind = kindNamed(apiVersion, name);
    return kind && inNamespace(kind, namespace);
  },
  importId({ type, name, parent }) {
    const kind = KINDS.find((each) => each.type.name === type);
    return (
      kind && `apiVersion=${kind.apiVersion},kind=${kind.name},${parent ? `namespace=${parent.key},` : ''}name=${name}`
    );
  },
};

/** Terraform stores a dynamically typed attribute as its value and its type. */
function unwrap(attribute: unknown): Attributes | undefined {
  const value = pick(attribute, 'value') ?? attribute;
  return isRecord(value) && value.kind ? value : undefined;
}

function readingApiNames(type: ObjectType): ObjectType {
  const fields = Object.entries(type.fields).map(([name, field]) => [name, { ...field, state: field.api }]);
  return { ...type, fields: Object.fromEntries(fields) };
}

/**
 * The provider pads `object` with every block of the schema, filled with nulls. So a selector that was left out looks
 * like an empty one, which means "all", and only the configured manifest tells them apart.
 */
function withoutPadding(value: unknown, configured: unknown): unknown {
  if (Array.isArray(value)) return value.map((item, index) => withoutPadding(item, pick(configured, `${index}`)) ?? {});
  if (!isRecord(value)) return value;
  const given = isRecord(configured) ? configured : undefined;
  const entries = Object.entries(value).map(([key, item]) => [key, withoutPadding(item, given?.[key])]);
  return !given && entries.length > 0 && entries.every(([, item]) => item === null)
    ? null
    : Object.fromEntries(entries);
}

/** An import leaves no configured manifest until the next apply, so the live rules say which selectors are empty. */
function withEmptySelectorsOf(live: PolicyForm, recorded: PolicyForm): Partial<PolicyForm> {
  const asImported = (peer: Peer): Peer =>
    peer.namespace_selector?.length === 0 ? { pod_selector: peer.pod_selector ?? [] } : peer;
  const resolve = (direction: 'ingress' | 'egress'): PolicyForm['ingress'] => {
    const lookalikes = groupBy(live[direction], (rule) =>
      canonical({ ...rule, peers: toSet(rule.peers.map(asImported)) }),
    );
    return toSet(recorded[direction].flatMap((rule) => lookalikes.get(canonical(rule)) ?? rule));
  };
  return { ingress: resolve('ingress'), egress: resolve('egress') };
}
