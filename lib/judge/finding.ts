import { unlessEmpty } from '../collections.ts';
import type { TrafficEffect } from '../difference/traffic.ts';
import type { LiveObject, ObjectRef } from '../estate/form.ts';
import type { Finding } from '../findings/schema.ts';
import type { Describer } from './describer.ts';

/** What drift, a check, a plan or an earlier run has to say. `findingOf` makes the finding. */
export interface Draft
  extends Omit<Finding, 'target' | 'state' | 'address' | 'controls' | 'teams' | 'history' | 'firstSeen' | 'waived'> {
  /** The object at fault. */
  subject?: ObjectRef;
  /** The same, as the finding shows it. It gives `object` and `place`. */
  about?: LiveObject;
  /** The other objects that the finding rests on, such as the groups of a rule. */
  involves?: readonly ObjectRef[];
  /** The resource that manages the subject. */
  owner?: { state?: string; address?: string };
  /** The states whose `--state` gate it fails. */
  states: readonly string[];
  effect?: TrafficEffect;
  /** The digest that version 0.1 gave the same fault, where that differs. Waivers and histories may still hold it. */
  formerDigest?: string;
  /** The digests that the same values would have with another effect, as they may have had before a VM was removed. */
  otherDigests?(): { digest: string; isAsBad: boolean }[];
  /** For a finding whose digest is of the VMs that it lists: the digest that it would have with these. */
  digestWithVms?(names: readonly string[]): string;
  /** For a finding whose VMs may come and go: a digest of them too, since only a history tells a new VM from a retagged one. */
  digestWithoutHistory?: string;
  /** The findings that version 0.1 made in its place, such as one for each VM where there is now one for the group. */
  predecessors?(): Pick<Draft, 'id' | 'digest' | 'otherDigests'>[];
}

export interface Judged extends Pick<Draft, 'subject' | 'involves' | 'states' | 'effect'> {
  finding: Finding;
}

export function findingOf(draft: Draft, target: string, describer: Describer): Finding {
  const { object, place } = draft.about ? describer.objectAndPlace(draft.about) : draft;
  return {
    id: draft.id,
    digest: draft.digest,
    kind: draft.kind,
    check: draft.check,
    severity: draft.severity,
    target,
    title: draft.title,
    detail: draft.detail,
    state: draft.owner?.state,
    address: draft.owner?.address,
    object,
    place,
    changes: unlessEmpty(draft.changes)?.map(({ attribute, expected, actual }) => ({ attribute, expected, actual })),
    flows: unlessEmpty(draft.flows),
    workloads: unlessEmpty(draft.workloads),
    cause: draft.cause,
    changedBy: draft.changedBy,
    fix: draft.fix,
  };
}
