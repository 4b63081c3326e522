import * as z from 'zod';
import { groupBy } from '../../collections.ts';
import type { Claim, ClaimContext, ResourceType, Whereabouts } from '../../drift/types.ts';
import { DriftwallError } from '../../errors.ts';
import { type Form, type ObjectRef, refId } from '../../estate/form.ts';
import { type Attributes, expectedForm } from '../../estate/object-type.ts';
import { pick } from '../../json.ts';
import type { ResourceInstance } from '../../state/types.ts';
import { identityOf, KINDS, type Kind, kindNamed, NAMESPACES } from './kinds.ts';
import { isSelectedOn } from './lookups.ts';
import { isSetByCluster, type Labels, labelMap, NAME_LABEL } from './types/metadata.ts';

type Identity = ReturnType<typeof identityOf>;

const metadataSchema = z.object({ name: z.string().min(1), namespace: z.string().nullish() });

export function identityIn(kind: Kind, metadata: unknown): Identity {
  const { data } = metadataSchema.safeParse(metadata);
  if (!data) throw new DriftwallError('state records no name for it. Run "terraform apply -refresh-only".');
  return identityOf(kind, data.name, data.namespace);
}

/** The id is what the provider itself looks an object up by. */
function metadataOf(attributes: Attributes): unknown {
  const [, namespace, name] = /^([^/=]+)\/([^/=]+)$/.exec(String(attributes.id)) ?? [];
  return namespace ? { namespace, name } : pick(attributes, 'metadata.0');
}

export function resourceTypeOf(kind: Kind): ResourceType {
  return {
    names: [`${kind.resource}_v1`, kind.resource],
    object: kind.type,
    claim: ({ attributes }, context) =>
      claimOf(kind, identityIn(kind, metadataOf(attributes)), expectedForm(kind.type, attributes), context),
    whereToFind: ({ namespace }) => inNamespace(kind, namespace),
    importId: ({ key }) => key,
  };
}

/** A plan may not know the namespace yet. */
export function inNamespace({ type }: Kind, namespace: string | undefined): Whereabouts {
  return { type, includes: ({ parent }) => !parent || !namespace || parent.key === namespace };
}

/** What state records, plus what the server, controllers and other resources may rightly have added. */
export function claimOf(kind: Kind, identity: Identity, recorded: Partial<Form>, context: ClaimContext): Claim {
  const live = context.estate.get(kind.type, identity.key);
  if (!live) return { ...identity, type: kind.type, form: recorded };

  const form = { ...(kind.reconcile?.(recorded, live.form) ?? recorded) };
  const decidesTraffic = (key: string): boolean =>
    kind === NAMESPACES && key !== NAME_LABEL && isSelectedOn(context.estate, key);
  for (const field of ['labels', 'annotations'] as const) {
    const tolerated = Object.entries(live.form[field] as Labels).filter(
      ([key]) => isSetByCluster(key) && !(field === 'labels' && decidesTraffic(key)),
    );
    const patches = patchesIn(context).get(refId(live)) ?? [];
    form[field] = Object.assign(
      Object.fromEntries(tolerated),
      recorded[field],
      ...patches.map(({ attributes }) => labelMap.safeParse(attributes[field]).data),
    );
  }
  return { ...identity, type: kind.type, form };
}

const patchesByContext = new WeakMap<ClaimContext, Map<string, ResourceInstance[]>>();

/** The resources that set labels or annotations on an object that they do not own, by that object's `refId`. */
function patchesIn(context: ClaimContext): Map<string, ResourceInstance[]> {
  const patches =
    patchesByContext.get(context) ??
    groupBy(['kubernetes_labels', 'kubernetes_annotations'].flatMap(context.instancesOf), (patch) =>
      objectsNamedBy(patch, kindNamed(patch.attributes.api_version, patch.attributes.kind)).map(refId).join(),
    );
  patchesByContext.set(context, patches);
  return patches;
}

export function mentionedBy(instance: ResourceInstance): ObjectRef[] {
  const kind = KINDS.find(({ resource }) => resource === instance.type.replace(/_v1$/, ''));
  return objectsNamedBy(instance, kind);
}

function objectsNamedBy({ attributes }: ResourceInstance, kind: Kind | undefined): ObjectRef[] {
  const metadata = kind && metadataSchema.safeParse(metadataOf(attributes)).data;
  return metadata ? [{ type: kind.type.name, key: identityOf(kind, metadata.name, metadata.namespace).key }] : [];
}
