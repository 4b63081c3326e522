import { isDeepStrictEqual } from 'node:util';
import { unique } from '../collections.ts';
import { ResourceComparison } from '../drift/resource-comparison.ts';
import type { ClaimContext, ResourceType } from '../drift/types.ts';
import { DriftwallError } from '../errors.ts';
import type { Estate } from '../estate/estate.ts';
import { type ObjectRef, refId } from '../estate/form.ts';
import type { Attributes } from '../estate/object-type.ts';
import { asList } from '../json.ts';
import type { LiveTarget } from '../judge/reading.ts';
import type { PlannedChange } from '../state/plan-changes.ts';
import { HOLES } from '../state/plan-values.ts';
import type { ResourceInstance } from '../state/types.ts';
import { type PlannedClaim, plannedClaims, withoutHoles } from './claims.ts';
import { pathsReadBy } from './watch.ts';

/** What the changes of one plan share on one target. */
export interface Setting {
  live: LiveTarget;
  /** The `uri` of the plan's own state, or nothing before its first apply. */
  state?: string;
  before: ClaimContext;
  /** The claims' context once the plan is applied. */
  afterOn(estate: Estate): ClaimContext;
  newId(): string;
}

export function instanceOf(change: PlannedChange, attributes: Attributes, state = ''): ResourceInstance {
  const { address, type, provider = '' } = change;
  return { state, address, mode: 'managed', type, provider, attributes, sensitive: [], tainted: false, deposed: false };
}

/** One change of a plan, seen through its platform's claims. Each member throws when the change cannot be judged. */
export class PlannedResource {
  readonly change: PlannedChange;
  readonly type: ResourceType;
  readonly live: LiveTarget;
  readonly newId: () => string;
  /** What the plan takes to be there now. */
  readonly earlier: readonly PlannedClaim[];
  readonly #setting: Setting;
  #declared: Set<string> | undefined;

  constructor(change: PlannedChange, type: ResourceType, setting: Setting) {
    this.change = change;
    this.type = type;
    this.live = setting.live;
    this.newId = setting.newId;
    this.#setting = setting;
    this.earlier = change.before ? this.#claims(change.before, setting.before) : [];
  }

  claimsFor(attributes: Attributes, estate: Estate): PlannedClaim[] {
    return this.#claims(attributes, this.#setting.afterOn(estate));
  }

  /** Whether the last apply put this object there. A refresh also brings hand-made rules into `before`. */
  declares(object: ObjectRef): boolean {
    const { recorded } = this.change;
    this.#declared ??= new Set(
      this.#compared(recorded ? this.#claims(recorded, this.#setting.before) : this.earlier).held.map(refId),
    );
    return this.#declared.has(refId(object));
  }

  /** Where the platform no longer is as the plan takes it to be: "action of rule ssh". */
  staleness(): string[] {
    const { drifts, strays } = this.#compared(this.earlier);
    return unique(
      [...drifts, ...strays].flatMap(({ live, expected, changes }) => {
        if (!live || !expected) return `${(live ?? expected)?.name} ${live ? 'was added' : 'is gone'}`;
        return changes.map(({ field = 'order' }) => `${live.name} has another ${field}`);
      }),
    );
  }

  get isAbsent(): boolean {
    return !this.earlier.some(({ type, key }) => this.live.estate.get(type, key));
  }

  /** The attributes that an update sets, and that neither the claim nor the field table reads. */
  uncompared(): string[] {
    const { action, before = {}, after = {} } = this.change;
    if (action !== 'update') return [];
    const claim = (values: Attributes): unknown =>
      this.type.claim(instanceOf(this.change, values), this.#setting.before);
    const read = new Set(pathsReadBy(withoutHoles(after), claim).map(([name]) => name));
    const isEmpty = (value: unknown): boolean => asList(value).length === 0;
    const isSame = (was: unknown, is: unknown): boolean =>
      is === HOLES.chosen || is === HOLES.unchanged || isDeepStrictEqual(was, is) || (isEmpty(was) && isEmpty(is));
    return Object.keys(after).filter(
      (name) => !read.has(name) && !(name in this.type.object.fields) && !isSame(before[name], after[name]),
    );
  }

  #compared(claims: readonly PlannedClaim[]): ResourceComparison {
    const comparison = new ResourceComparison(instanceOf(this.change, {}), this.live.estate, this.live.unread);
    for (const claim of claims) comparison.compare(claim, undefined);
    return comparison;
  }

  #claims(attributes: Attributes, context: ClaimContext): PlannedClaim[] {
    const claims = plannedClaims(this.type, instanceOf(this.change, attributes, this.#setting.state), context);
    if (claims.length === 0) throw new DriftwallError('driftwall does not compare objects of its kind here.');
    const { unread, estate } = this.live;
    const isUnread = ({ type, key, parent }: PlannedClaim): boolean =>
      estate.get(type, key)
        ? unread.spoils({ type: type.name, key })
        : unread.mayHide({ type: type.name, key, parent });
    if (claims.some(isUnread)) throw new DriftwallError('Its object could not be read.');
    return claims;
  }
}
