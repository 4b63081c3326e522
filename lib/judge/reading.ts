import { unique } from '../collections.ts';
import type { Target } from '../config/schema.ts';
import type { Platform } from '../contract/platform.ts';
import { Translation } from '../difference/translation.ts';
import { DriftwallError } from '../errors.ts';
import { type Estate, LiveEstate } from '../estate/estate.ts';
import type { Snapshot } from '../estate/snapshot.ts';
import { UnreadObjects } from '../estate/unread-objects.ts';
import { matchesGlob } from '../glob.ts';
import type { ResourceInstance, State, StateProblem } from '../state/types.ts';
import { listSome } from '../text.ts';

export interface LiveTarget {
  platform: Platform;
  snapshot: Snapshot;
  estate: Estate;
  unread: UnreadObjects;
}

export function liveTargetOf(platform: Platform, snapshot: Snapshot, { managedElsewhere }: Target): LiveTarget {
  const creators = managedElsewhere?.creators ?? [];
  for (const object of creators.length > 0 ? snapshot.objects : []) {
    if (creators.some((glob) => matchesGlob(glob, object.createdBy))) object.isManagedElsewhere = true;
  }
  return { platform, snapshot, estate: new LiveEstate(snapshot.objects), unread: new UnreadObjects(snapshot.unread) };
}

/** Nothing when the platform has no firewall, or a list of its rules could not be read. An odd rule leaves a hole. */
export function translateFirewall({
  platform,
  snapshot,
  estate,
}: LiveTarget): { translation: Translation; isWhole: boolean } | undefined {
  const { needs, translators } = platform.firewall ?? {};
  const holes = snapshot.unread.filter(({ types }) => types.some((type) => needs?.includes(type)));
  if (!translators || holes.some(({ key }) => key === undefined)) return undefined;
  return { translation: new Translation(translators, estate), isWhole: holes.length === 0 };
}

/** A target's states and its platform, read at one time. */
export interface Reading {
  live: LiveTarget;
  states: readonly State[];
  /** Locked, or rewritten meanwhile. They are not compared, but still say which values are sensitive. */
  unsteady?: readonly State[];
  stateProblems: readonly StateProblem[];
}

export function instancesFor({ provider }: Target, states: readonly State[]): ResourceInstance[] {
  const all = states.flatMap(({ instances }) => instances);
  const own = provider ? all.filter((instance) => instance.provider === provider) : all;
  if (own.length > 0 || all.length === 0) return own;
  const providers = unique(all.map((instance) => instance.provider));
  throw new DriftwallError(`No resource uses the provider ${provider}. Set "provider" to ${listSome(providers, 5)}.`);
}
