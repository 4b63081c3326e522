import type { Estate } from '../estate/estate.ts';
import type { ChangedBy, ObjectRef, Value } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import type { Flow } from '../findings/schema.ts';
import type { Severity } from '../findings/severity.ts';
import type { FirewallEngine } from '../firewall/engine.ts';
import type { Firewall, ModelPatch } from '../firewall/model.ts';
import type { ResourceInstance } from '../state/types.ts';

export interface CheckContext {
  target: string;
  estate: Estate;
  /** The address ranges that are not "outside". */
  internal: readonly string[];
  /** Absent when the platform has no firewall, or its rules could not all be read. */
  firewall?: FirewallEngine;
  /** How to get deny by default on this platform, with the Terraform to paste. */
  denyByDefaultFix?(firewall: Firewall): string;
  /** What undoing all of the target's drift would do to that firewall. */
  withoutDrift(): ModelPatch;
  /** The resources that manage an object, directly or as an inline child. */
  ownersOf(object: ObjectRef): readonly ResourceInstance[];
  /** False when some objects of the type could not be read, so that absence proves nothing. */
  isFullyRead(type: ObjectType): boolean;
  /** False when a state could not be read, so that having no owner proves nothing. */
  hasAllStates: boolean;
}

export interface Violation {
  /** The object at fault. Its key goes into the finding's id, and its owner gives the state and address. */
  subject?: ObjectRef;
  /** Tells apart one check's findings about one subject. It must last: no value, position or list of workloads. */
  key?: string;
  /** Other objects whose owners' `--state` gate this finding fails. */
  involves?: readonly ObjectRef[];
  severity: Severity;
  title: string;
  detail?: string;
  fix: string;
  flows?: Flow[];
  workloads?: string[];
  /** Replaces the subject's last writer. `null` when nothing records who is to blame. */
  changedBy?: ChangedBy | null;
  /** What is wrong, as data. When it changes, so does the finding's digest. */
  evidence?: Value;
  /** What earlier releases gave as `evidence`, where that differs: their baselines hold the digest of this. */
  formerEvidence?: Value;
}

/** A question that a check could not answer. It makes the run incomplete. */
export interface Undecided {
  problem: string;
  subject?: ObjectRef;
  /** With `subject`, the objects whose owners' `--state` gates it fails. With neither, it fails every gate. */
  involves?: readonly ObjectRef[];
}

/** A pure judgement of a live estate. */
export interface Check {
  id: string;
  /** One sentence for the reference: what it reports. */
  summary: string;
  run(context: CheckContext): Iterable<Violation | Undecided>;
}
