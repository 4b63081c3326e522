import { append } from '../collections.ts';
import { isOwnAllow } from './catch-all.ts';
import type { Clause } from './clause.ts';
import type { Gap } from './gap-finder.ts';

/** Whether `other` opens the same workloads as `gap`, in the other direction or IP version. */
function isOtherHalf(gap: Gap, other: Gap): boolean {
  const sharesFamily = (gap.families.has(4) && other.families.has(4)) || (gap.families.has(6) && other.families.has(6));
  if (gap.direction === other.direction && sharesFamily) return false;
  if (gap.example.isCertain !== other.example.isCertain || gap.protocol !== other.protocol) return false;
  return [...other.workloads, ...other.latent].every((one) => gap.workloads.has(one) || gap.latent.has(one));
}

function widen(gap: Gap, other: Gap): void {
  if (gap.direction !== other.direction) return;
  for (const workload of other.workloads) gap.workloads.add(workload);
  for (const workload of other.latent) gap.latent.add(workload);
  for (const family of other.families) gap.families.add(family);
  gap.isOpenToOthers ||= other.isOpenToOthers;
  if (other.example.isCertain && !gap.example.isCertain) gap.example = other.example;
}

/**
 * Keeps one gap for each cause. Gaps that share a rule are one, and so are the halves of an allow-all that one policy
 * splits by direction or IP version. Where both directions are open, the gap that was added first stands for both.
 */
export class DistinctGaps {
  readonly gaps: Gap[] = [];
  readonly #byClause = new Map<string, Gap>();
  /** Only the gaps that users' rules cause. */
  readonly #byPolicy = new Map<string, Gap[]>();

  has({ key }: Clause): boolean {
    return this.#byClause.has(key);
  }

  add(gap: Gap): void {
    const known = this.#sameCause(gap);
    if (known?.cause.key === gap.cause.key || (gap.protocol && known && !known.protocol)) return;
    // Workloads that may be exposed must not be listed among those that surely are.
    if (known?.example.isCertain && !gap.example.isCertain) return;
    if (known) widen(known, gap);
    else this.gaps.push(gap);
    if (!known && isOwnAllow(gap.cause)) append(this.#byPolicy, gap.cause.policy, gap);
    for (const clause of [...gap.clauses].filter((one) => !this.has(one))) {
      known?.clauses.add(clause);
      this.#byClause.set(clause.key, known ?? gap);
    }
  }

  #sameCause(gap: Gap): Gap | undefined {
    const shared = [...gap.clauses].find((clause) => this.has(clause));
    if (shared) return this.#byClause.get(shared.key);
    return isOwnAllow(gap.cause)
      ? this.#byPolicy.get(gap.cause.policy)?.find((one) => isOtherHalf(one, gap))
      : undefined;
  }
}
