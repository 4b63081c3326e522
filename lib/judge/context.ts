import type { Platform } from '../contract/platform.ts';
import type { LaterEstate, LiveFirewall } from '../difference/traffic.ts';
import type { Comparison } from '../drift/compare.ts';
import type { Estate } from '../estate/estate.ts';
import type { ChangedBy, ObjectRef } from '../estate/form.ts';
import type { UnreadObjects } from '../estate/unread-objects.ts';
import { FirewallEngine } from '../firewall/engine.ts';
import { type LiveTarget, translateFirewall } from './reading.ts';

/** All that is known of one target once it has been read and compared. */
export interface JudgeContext {
  target: string;
  platform: Platform;
  estate: Estate;
  unread: UnreadObjects;
  comparison: Comparison;
  hasAllStates: boolean;
  internal: readonly string[];
  /** Absent when the platform has no firewall, or its rules could not all be read. */
  firewall?: LiveFirewall;
  /** In its place when single rules were odd. It shows what a drift may have opened, and proves nothing. */
  partialFirewall?: LiveFirewall;
  removedBy: ReadonlyMap<string, ChangedBy>;
  /** Each rule's hit count, by `refId`, for a target with `hitCounts`. */
  hits: ReadonlyMap<string, number>;
  /** What decides traffic and is not modelled, on a platform without a firewall model. */
  unmodelled: readonly string[];
}

export interface JudgeProblem {
  message: string;
  /** The states whose gate it fails. Default: all. */
  states?: readonly string[];
}

/** The states that manage these objects or, for an object that none manages, its parent. */
export function statesOwning(objects: readonly ObjectRef[], { comparison, estate }: JudgeContext): string[] {
  return objects.flatMap((object) => {
    const owners = comparison.ownersOf(object);
    const parent = owners.length === 0 ? estate.at(object)?.parent : undefined;
    return (parent ? comparison.ownersOf(parent) : owners).map(({ state }) => state);
  });
}

export function contextOf(
  target: string,
  live: LiveTarget,
  { comparison, hasAllStates }: Pick<JudgeContext, 'comparison' | 'hasAllStates'>,
  internal: readonly string[],
): JudgeContext {
  const { translation, isWhole } = translateFirewall(live) ?? {};
  const firewall = translation && { translation, engine: new FirewallEngine(translation.model, { internal }) };
  const firewalls = isWhole ? { firewall } : { partialFirewall: firewall };
  return {
    ...live,
    ...firewalls,
    target,
    comparison,
    hasAllStates,
    internal,
    removedBy: live.snapshot.removedBy,
    hits: live.snapshot.hits,
    unmodelled: [
      ...live.snapshot.unmodelled,
      ...(firewall?.engine.partsOf('unmodelled') ?? []).map(({ name }) => name),
    ],
  };
}

/** The live estate, as the later of two that are compared. */
export function laterEstateOf({ estate, internal, platform, firewall, partialFirewall }: JudgeContext): LaterEstate {
  return { estate, internal, firewall: firewall ?? partialFirewall, search: platform.traffic };
}
