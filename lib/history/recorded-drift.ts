import { groupBy } from '../collections.ts';
import { byPosition } from '../drift/pairing.ts';
import type { Drift } from '../drift/types.ts';
import { type LiveObject, type ObjectRef, refId } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import { planCommand } from '../judge/fix.ts';
import { digestOf, findingId } from '../judge/identity.ts';
import { HIDDEN } from '../judge/sensitive.ts';
import type { Finding } from '../report/schema.ts';
import type { RememberedDrift } from './formats.ts';
import { HOW_TO_ACCEPT } from './memory.ts';
import type { Seen } from './recall.ts';

type Mark = RememberedDrift['marks'][number];

const DETAIL =
  'State now records the drifted value, as it does after a refresh, but nothing was put back on the platform. What is shown here is from the last run in which they differed.';

/** Holds on to drift that vanished because state changed while the platform did not. */
export function recallDrifts(
  before: readonly RememberedDrift[],
  seen: Seen,
): { findings: Finding[]; drifts: RememberedDrift[] } {
  const marker = new Marker(seen);
  const drifts = seen.judged.flatMap(({ finding, drift }) => marker.remember(finding, drift));
  const findings: Finding[] = [];
  const taken = new Set(seen.judged.map(({ finding }) => finding.id));
  for (const remembered of before) {
    if (!marker.canJudge(remembered)) {
      if (!taken.has(remembered.finding.id)) drifts.push(remembered);
      continue;
    }
    const marks = marker.recordedInState(remembered);
    if (marks.length === 0) continue;
    const finding = heldFinding(remembered, marks, marker.typeOf(remembered));
    // The resource has drifted again in some other way, and that finding has the id.
    if (taken.has(finding.id))
      finding.id = findingId(finding.target, finding.kind, undefined, finding.id, digestOf(marks));
    taken.add(finding.id);
    findings.push(finding);
    drifts.push({ ...remembered, finding, marks, held: remembered.held ?? 'noticed' });
  }
  return { findings, drifts };
}

function heldFinding(
  { finding, marks: before }: RememberedDrift,
  marks: Mark[],
  type: ObjectType | undefined,
): Finding {
  const restore = 'If the configuration still asks for what was there before, plan and apply to put it back:';
  const fix = [restore, planCommand(finding.address ?? ''), HOW_TO_ACCEPT].join('\n\n');
  const held = { ...finding, detail: DETAIL, fix };
  if (marks.length === before.length) return held;

  const attributes = marks.map(({ attribute }) => attribute);
  const areLabels = marks.every(({ field = '' }) => type?.fields[field]?.severity === 'low');
  return {
    ...held,
    digest: digestOf(marks),
    title: `State now records the drifted ${attributes.join(', ')} of ${finding.object?.name}`,
    changes: finding.changes?.filter(({ attribute }) => attributes.includes(attribute)),
    ...(areLabels && { severity: 'low', flows: undefined }),
  };
}

/** Takes marks of live objects, and tells which marks of an earlier run are still there although no drift shows. */
class Marker {
  readonly #seen: Seen;
  readonly #types: Map<string, ObjectType>;
  readonly #addresses: Map<string, Set<string>>;
  readonly #drifting: Map<string, Seen['judged'][number][]>;
  readonly #families = new Map<string, { before: Map<string, string>; names: Set<string> }>();

  constructor(seen: Seen) {
    this.#seen = seen;
    this.#types = new Map(seen.platform.objectTypes.map((type) => [type.name, type]));
    const states = [...groupBy(seen.instances, ({ state }) => state)];
    this.#addresses = new Map(states.map(([state, held]) => [state, new Set(held.map(({ address }) => address))]));
    this.#drifting = groupBy(seen.judged, ({ drift }) => refId(subjectOf(drift)));
  }

  typeOf({ ref }: Pick<RememberedDrift, 'ref'>): ObjectType | undefined {
    return this.#types.get(ref.type);
  }

  remember(finding: Finding, drift: Drift): RememberedDrift[] {
    if (!drift.instance) return [];
    const { type, key, name, parent } = subjectOf(drift);
    const object = { ref: { type, key }, name, parent: parent && { type: parent.type, key: parent.key } };
    // Even a hash of a sensitive value would let it be guessed.
    const isShown = (_: unknown, index: number): boolean => {
      const { expected, actual } = finding.changes?.[index] ?? {};
      return expected !== HIDDEN && actual !== HIDDEN;
    };
    const marks = subjectsOf(drift)
      .filter(isShown)
      .map((mark) => ({ ...mark, hash: this.#hash(object, mark) }));
    return marks.length > 0 ? [{ ...object, finding, marks }] : [];
  }

  canJudge({ ref, parent, finding }: RememberedDrift): boolean {
    const { isRead, hasAllStates } = this.#seen;
    return isRead(ref) && (!parent || isRead(parent)) && (hasAllStates || this.#addresses.has(finding.state ?? ''));
  }

  recordedInState(remembered: RememberedDrift): Mark[] {
    const { kind, state = '', address = '' } = remembered.finding;
    const drifting = this.#drifting.get(refId(remembered.ref)) ?? [];
    const stillShown = drifting.flatMap(({ drift }) => subjectsOf(drift));
    // A refresh drops a missing resource from state. Any other that left was moved, destroyed or let go on purpose.
    const isInState = this.#addresses.get(state)?.has(address) ?? false;
    if (isInState === (kind === 'missing')) return [];
    if (remembered.parent && this.#isMissing(remembered.parent)) return [];
    return remembered.marks.filter(
      (mark) =>
        !stillShown.some(({ of, field }) => of === 'presence' || (of === mark.of && field === mark.field)) &&
        this.#hash(remembered, mark) === mark.hash,
    );
  }

  #isMissing(ref: ObjectRef): boolean {
    return this.#drifting.get(refId(ref))?.some(({ drift }) => drift.kind === 'missing') ?? false;
  }

  #hash(object: Pick<RememberedDrift, 'ref' | 'name' | 'parent'>, { of, field = '' }: Omit<Mark, 'hash'>): string {
    const live = this.#seen.estate.at(object.ref);
    if (of === 'field') return digestOf(live && [live.form[field]]);
    if (of === 'order') return digestOf(this.#familyOf(object).before.get(object.ref.key));
    // What is made again often has another key.
    return digestOf(live ? 'present' : this.#familyOf(object).names.has(object.name) ? 'replaced' : 'absent');
  }

  #familyOf(object: Pick<RememberedDrift, 'ref' | 'parent'>): { before: Map<string, string>; names: Set<string> } {
    const { ref, parent } = object;
    const id = `${ref.type} ${parent ? refId(parent) : ''}`;
    let family = this.#families.get(id);
    if (!family) {
      const { estate } = this.#seen;
      const type = this.typeOf(object);
      const siblings = type ? (parent ? estate.children(type, parent) : estate.all(type)).toSorted(byPosition) : [];
      family = {
        before: new Map(siblings.map(({ key }, index) => [key, siblings[index - 1]?.key ?? ''])),
        names: new Set(siblings.map(({ name }) => name)),
      };
      this.#families.set(id, family);
    }
    return family;
  }
}

function subjectOf({ live, expected }: Drift): LiveObject {
  return (live ?? expected) as LiveObject;
}

/** What each change of a drift is about. */
function subjectsOf({ live, expected, changes }: Drift): Omit<Mark, 'hash'>[] {
  if (!live || !expected) return [{ of: 'presence', attribute: changes[0]?.attribute }];
  return changes.map(({ field, attribute }) => ({ of: field ? 'field' : 'order', field, attribute }));
}
