import { append } from '../collections.ts';
import type { Waiver } from '../waivers/schema.ts';
import type { Draft } from './finding.ts';
import type { KeptDigest, Past } from './recall/memory.ts';

type Digests = Pick<Draft, 'id' | 'digest' | 'formerDigest' | 'otherDigests'>;

/**
 * A digest can change while the fault does not: after an upgrade, or when the VM that a rule exposed is removed. The
 * finding then goes on showing the digest that its waiver or the history holds, so it stays waived and is no news.
 */
export class LastingDigests {
  readonly #waived = new Map<string, string[]>();
  readonly #lastSeen?: Past['findings'];
  readonly #keptBefore: ReadonlyMap<string, KeptDigest>;
  readonly #kept = new Map<string, KeptDigest>();

  constructor(waivers: readonly Waiver[], past: Past | null | undefined) {
    for (const { finding, digest } of waivers) if (finding && digest) append(this.#waived, finding, digest);
    this.#lastSeen = past?.findings;
    this.#keptBefore = new Map(past?.memory.digests.map((kept) => [kept.id, kept]));
  }

  /** The earlier digests that were shown, for the next run to show too. */
  get kept(): KeptDigest[] {
    return [...this.#kept.values()];
  }

  of(draft: Digests): string {
    const { id, digest } = draft;
    const shown = this.#earlierDigestOf(draft) ?? digest;
    if (shown !== digest) this.#kept.set(id, { id, digest, shown });
    return shown;
  }

  #earlierDigestOf({ id, digest, formerDigest, otherDigests }: Digests): string | undefined {
    const [waived = [], last, kept] = [this.#waived.get(id), this.#lastSeen?.get(id), this.#keptBefore.get(id)];
    if (waived.includes(digest)) return undefined;
    const isOnRecord = (one: string | undefined): boolean => !!one && (waived.includes(one) || last?.digest === one);
    if (kept?.digest === digest && isOnRecord(kept.shown)) return kept.shown;
    if (isOnRecord(formerDigest)) return formerDigest;

    // On the first run after an upgrade, another effect of the same values is only driftwall seeing more.
    const upgraded = last?.isFromFormat1 ? last.digest : undefined;
    const others = waived.length > 0 || upgraded ? (otherDigests?.() ?? []) : [];
    if (others.some((one) => one.digest === upgraded)) return upgraded;
    // A waiver that accepted these values with a worse effect accepts them with this one.
    return others.find((one) => one.isAsBad && waived.includes(one.digest))?.digest;
  }
}
