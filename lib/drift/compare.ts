import { append, groupBy } from '../collections.ts';
import { describeError } from '../errors.ts';
import type { Estate } from '../estate/estate.ts';
import type { Form, LiveObject } from '../estate/form.ts';
import { type ObjectRef, refId } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import type { UnreadObjects } from '../estate/unread-objects.ts';
import type { ResourceInstance, StateProblem } from '../state/types.ts';
import { linkCauses } from './causes.ts';
import { foreignScopeTest, toleratingTags } from './foreign-tags.ts';
import { ResourceComparison } from './resource-comparison.ts';
import type { Claim, ClaimContext, Comparable, Drift } from './types.ts';

export interface CompareInput {
  platform: Comparable;
  estate: Estate;
  unread: UnreadObjects;
  instances: readonly ResourceInstance[];
  /** Without every state, an object that nothing claims may still be managed. */
  hasAllStates: boolean;
  /** The scopes whose tags another system sets. */
  foreignScopes?: readonly string[];
}

export interface Comparison {
  drifts: Drift[];
  /** One for each current instance that is compared, in full or lightly. */
  resources: ResourceComparison[];
  /** Managed instances of a kind that driftwall does not compare. */
  unchecked: ResourceInstance[];
  problems: StateProblem[];
  ownersOf(object: ObjectRef): readonly ResourceInstance[];
  /** The resources and data sources that name an object without comparing it, and so keep it from being unmanaged. */
  mentionsOf(object: ObjectRef): readonly ResourceInstance[];
  /** The fields of an object that its resources compare, and whether it is a resource's own object or only part of one. */
  claimOn(object: LiveObject): { form: Partial<Form>; isMain: boolean } | undefined;
  /** Whether the object differs from what its resource says. */
  hasDrifted(object: ObjectRef): boolean;
}

/** Finds what is missing, changed and unmanaged. It knows no platform. */
export function compare(input: CompareInput): Comparison {
  const { resources, unchecked, problems, spared, doubtfulTypes } = compareResources(input);
  const owners = new Map<string, ResourceInstance[]>();
  for (const { held, instance } of resources) {
    for (const object of held) append(owners, refId(object), instance);
  }

  const drifts = resources.flatMap((resource) => resource.drifts);
  for (const stray of resources.flatMap(({ strays }) => strays)) {
    if (!stray.live || !stray.instance || owners.has(refId(stray.live))) continue;
    owners.set(refId(stray.live), [stray.instance]);
    drifts.push(stray);
  }
  linkCauses(drifts);
  const drifted = new Set(drifts.flatMap(({ live }) => (live ? refId(live) : [])));

  for (const type of input.hasAllStates ? input.platform.objectTypes : []) {
    if (type.inventory || doubtfulTypes.has(type.name)) continue;
    for (const live of input.estate.all(type)) {
      if (live.builtIn || live.isManagedElsewhere || owners.has(refId(live)) || spared.has(refId(live))) continue;
      if (doubtfulTypes.has(live.parent?.type ?? '')) continue;
      drifts.push({ kind: 'unmanaged', type, live, changes: [], undo: [{ ref: live }] });
    }
  }
  let claims: Map<LiveObject, ResourceComparison['claimed']> | undefined;
  return {
    drifts,
    resources,
    unchecked,
    problems,
    ownersOf: (object) => owners.get(refId(object)) ?? [],
    mentionsOf: (object) => spared.get(refId(object)) ?? [],
    claimOn(object) {
      claims ??= groupBy(
        resources.flatMap(({ claimed }) => claimed),
        ({ live }) => live,
      );
      const all = claims.get(object);
      return (
        all && { form: Object.assign({}, ...all.map(({ form }) => form)), isMain: all.some(({ isMain }) => isMain) }
      );
    },
    hasDrifted: (object) => drifted.has(refId(object)),
  };
}

interface ResourcesCompared extends Pick<Comparison, 'resources' | 'unchecked' | 'problems'> {
  /** Objects that state knows of without managing them. */
  spared: Map<string, ResourceInstance[]>;
  /** Types of which an unreadable resource may manage any object. */
  doubtfulTypes: Set<string>;
}

function compareResources({ platform, estate, unread, instances, foreignScopes }: CompareInput): ResourcesCompared {
  const types = new Map(platform.resourceTypes.flatMap((type) => type.names.map((name) => [name, type] as const)));
  const current = groupBy(
    instances.filter(({ mode, deposed }) => mode === 'managed' && !deposed),
    ({ type }) => type,
  );
  const dataSources = groupBy(
    instances.filter(({ mode }) => mode === 'data'),
    ({ type }) => type,
  );
  const context: ClaimContext = {
    estate,
    instancesOf: (type) => current.get(type) ?? [],
    dataSourcesOf: (type) => dataSources.get(type) ?? [],
  };
  const result: ResourcesCompared = {
    resources: [],
    unchecked: [],
    problems: [],
    spared: new Map(),
    doubtfulTypes: new Set(),
  };

  const isForeign = foreignScopes && foreignScopeTest(foreignScopes);
  const tolerating = (claim: Claim): Claim => (isForeign ? toleratingTags(claim, estate, isForeign) : claim);

  for (const instance of instances) {
    const type = instance.mode === 'managed' ? (types.get(instance.type) ?? platform.lightCheck) : undefined;
    try {
      const resource = new ResourceComparison(instance, estate, unread);
      resource.isLight = type !== undefined && type === platform.lightCheck;
      if (type) compareClaims(resource, type.object, [type.claim(instance, context)].flat().map(tolerating));
      const holdsAny = resource.held.length > 0;
      if (holdsAny && !instance.deposed) result.resources.push(resource);
      else if (instance.mode === 'managed' && !instance.deposed) result.unchecked.push(instance);
      const mentioned = holdsAny && !resource.isLight ? [] : (platform.mentionedBy?.(instance, estate) ?? []);
      for (const object of instance.deposed ? [...mentioned, ...resource.held] : mentioned)
        append(result.spared, refId(object), instance);
    } catch (error) {
      if (type) result.doubtfulTypes.add(type.object.name);
      result.problems.push({
        state: instance.state,
        message: `Could not compare ${instance.address}: ${describeError(error)}`,
      });
    }
  }
  return result;
}

function compareClaims(resource: ResourceComparison, main: ObjectType, claims: readonly Claim[]): void {
  const own = claims.filter((claim) => claim.type === main);
  for (const claim of claims) {
    const isMain = claims.length === 1 || (own.length === 1 && claim === own[0]);
    resource.compare(claim, isMain ? undefined : refId({ type: claim.type.name, key: claim.key }));
  }
}
