import type { Credentials, Environment, EnvironmentNames } from '../config/credentials.ts';
import type { PlatformKind } from '../config/kinds.ts';
import type { Target } from '../config/schema.ts';
import type { Translator } from '../difference/translator.ts';
import type { TrafficSearch } from '../difference/types.ts';
import type { Comparable } from '../drift/types.ts';
import type { ObjectRef } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import type { Snapshot } from '../estate/snapshot.ts';
import type { Firewall } from '../firewall/model.ts';
import type { HttpLimits, Sender } from '../http/types.ts';
import type { ResourceInstance } from '../state/types.ts';
import type { Check } from './check.ts';
import type { Planning } from './planning.ts';

export interface ReadContext {
  target: Target;
  credentials: Credentials;
  /** Reaches the target's URL and nothing else. */
  http: Sender;
  /** Reaches another host, for a login that the user or the vendor placed there. It is closed when the read ends. */
  connect(url: string): Sender;
  environment: Environment;
  /** The target's resources, for reads that depend on what state names. */
  instances: readonly ResourceInstance[];
  /** The address ranges that are not "outside". */
  internal: readonly string[];
  snapshot: Snapshot;
  now: Date;
  /**
   * Judges the snapshot as it stands, and gives the objects behind its findings, worst first. For a platform that asks
   * its manager to confirm them. The judgement is reused, unless the snapshot changes afterwards.
   */
  objectsBehindFindings(): readonly ObjectRef[];
}

export interface FirewallTranslation {
  translators: readonly Translator[];
  /** Types without all of which no verdict can be trusted, such as rules. An unread group is merely "may". */
  needs: readonly ObjectType[];
  /** How to get deny by default here, with the Terraform to paste. */
  denyByDefaultFix(firewall: Firewall): string;
  /** A role may be unable to list the firewalls, so `reach` needs every state that may name one. */
  isFoundThroughState?: boolean;
}

export interface Platform extends Comparable {
  kind: PlatformKind;
  title: string;
  /** The variables from which the Terraform provider takes its credentials. */
  environment: EnvironmentNames;
  limits?: HttpLimits;
  /** Logs in, fills the snapshot and logs out. It throws only when nothing can be read, as after a refused login. */
  read(context: ReadContext): Promise<void>;
  /** For a platform whose traffic does not go through the firewall model. */
  traffic?: TrafficSearch;
  firewall?: FirewallTranslation;
  /** What only this platform knows of an apply, for `preview`. */
  planning?: Planning;
  /** Default checks that only this platform has. */
  checks?: readonly Check[];
}
