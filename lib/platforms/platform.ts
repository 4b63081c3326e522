import type { Credentials, EnvironmentNames } from '../config/credentials.ts';
import type { Target } from '../config/schema.ts';
import type { ResourceType } from '../drift/types.ts';
import type { Estate } from '../estate/estate.ts';
import type { Form, LiveObject, ObjectRef } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import type { Snapshot } from '../estate/snapshot.ts';
import type { Firewall, Part } from '../firewall/model.ts';
import type { Check } from '../policy/check.ts';
import type { ResourceInstance } from '../state/types.ts';
import type { HttpLimits, Sender } from './http/client.ts';
import type { PlatformKind } from './kinds.ts';

export interface ReadContext {
  target: Target;
  credentials: Credentials;
  /** Reaches the target's URL and nothing else. */
  http: Sender;
  /** The target's resources, for reads that depend on what state names. Usually empty for `reach`. */
  instances: readonly ResourceInstance[];
  /** The address ranges that are not "outside". */
  internal: readonly string[];
  snapshot: Snapshot;
  now: Date;
}

/** Turns the objects of one type into parts of the firewall model. */
export interface Translator<F extends Form = Form> {
  type: ObjectType<F>;
  /**
   * Must be pure, and learn of other objects only through `estate`. Its reads are recorded, so that undoing a drift
   * translates again only the objects that looked at what changed. Prefer `get` and `find` to `all`.
   */
  toParts(object: LiveObject<F>, estate: Estate): Part | readonly Part[];
}

export function translator<F extends Form>(type: ObjectType<F>, toParts: Translator<F>['toParts']): Translator {
  return { type, toParts };
}

export interface FirewallTranslation {
  translators: readonly Translator[];
  /** Types without all of which no verdict can be trusted, such as rules. An unread group is merely "may". */
  needs: readonly ObjectType[];
  /** How to get deny by default here, with the Terraform to paste. */
  denyByDefaultFix(firewall: Firewall): string;
  /** A role may be unable to list the firewalls, so `reach` too reads the states that name them. */
  isFoundThroughState?: boolean;
}

export interface Platform {
  kind: PlatformKind;
  title: string;
  /** The variables from which the Terraform provider takes its credentials. */
  environment: EnvironmentNames;
  limits?: HttpLimits;
  objectTypes: readonly ObjectType[];
  resourceTypes: readonly ResourceType[];
  /** Logs in, fills the snapshot and logs out. It throws only when nothing can be read, as after a refused login. */
  read(context: ReadContext): Promise<void>;
  /** Objects that a data source, or a resource of an unchecked type, keeps from counting as unmanaged. */
  mentionedBy?(instance: ResourceInstance, estate: Estate): readonly ObjectRef[];
  firewall?: FirewallTranslation;
  /** Default checks that only this platform has. */
  checks?: readonly Check[];
}
