import { append } from '../collections.ts';
import { isAtLeast } from '../findings/severity.ts';
import type { Waiver } from '../waivers/schema.ts';
import type { Draft } from './finding.ts';
import type { KeptDigest, Past } from './recall/memory.ts';

type Digests = Pick<
  Draft,
  'id' | 'digest' | 'formerDigest' | 'otherDigests' | 'workloads' | 'digestWithVms' | 'digestWithoutHistory'
> &
  Partial<Pick<Draft, 'severity'>>;

/**
 * A digest can change while the fault does not: after an upgrade, or when the VM that a rule exposed is removed. The
 * finding then goes on showing the digest that its waiver or the history holds, so it stays waived and is no news.
 */
export class LastingDigests {
  readonly #waivers = new Map<string, Waiver[]>();
  readonly #lastSeen?: Past['findings'];
  readonly #keptBefore: ReadonlyMap<string, KeptDigest>;
  readonly #kept = new Map<string, KeptDigest>();

  constructor(waivers: readonly Waiver[], past: Past | null | undefined) {
    for (const waiver of waivers) if (waiver.finding && waiver.digest) append(this.#waivers, waiver.finding, waiver);
    this.#lastSeen = past?.findings;
    this.#keptBefore = new Map(past?.memory.digests.map((kept) => [kept.id, kept]));
  }

  /** The earlier digests that were shown, for the next run to show too. */
  get kept(): KeptDigest[] {
    return [...this.#kept.values()];
  }

  of(draft: Digests): string {
    const { id, digest } = draft;
    const own = this.#lastSeen ? digest : (draft.digestWithoutHistory ?? digest);
    const shown = this.#isWaived(id, digest) ? digest : (this.#earlierDigestOf(draft) ?? own);
    const kept = this.#keptBefore.get(id);
    const waivedVms = kept?.shown === shown && kept.vms ? kept.vms : draft.workloads;
    const vms = draft.digestWithVms && this.#isWaived(id, shown) ? waivedVms : undefined;
    if (shown !== digest || vms) this.#kept.set(id, { id, digest, shown, vms });
    return shown;
  }

  #isWaived(id: string, digest: string): boolean {
    return !!this.#waivers.get(id)?.some((waiver) => waiver.digest === digest);
  }

  #earlierDigestOf(draft: Digests): string | undefined {
    const { id, digest, formerDigest, digestWithoutHistory, severity } = draft;
    const [waivers = [], last, kept] = [this.#waivers.get(id), this.#lastSeen?.get(id), this.#keptBefore.get(id)];
    const isOnRecord = (one: string): boolean => this.#isWaived(id, one) || last?.digest === one;
    if (kept && (kept.digest === digest || hasOnlyLostVms(draft, kept)) && isOnRecord(kept.shown)) return kept.shown;
    const former = [formerDigest, digestWithoutHistory].find((one) => one && isOnRecord(one));
    if (former) return former;

    // On the first run after an upgrade, another effect of the same values is only driftwall seeing more.
    const upgraded = last?.isFromFormat1 ? last.digest : undefined;
    const others = waivers.length > 0 || upgraded ? (draft.otherDigests?.() ?? []) : [];
    if (others.some((one) => one.digest === upgraded)) return upgraded;
    // A waiver that accepted these values with an effect at least as bad accepts them with this one.
    const isAsSevere = (waiver: Waiver): boolean =>
      !!waiver.severity && !!severity && isAtLeast(waiver.severity, severity);
    return others.find((one) =>
      waivers.some((waiver) => waiver.digest === one.digest && (one.isAsBad || isAsSevere(waiver))),
    )?.digest;
  }
}

/** Three VMs were waived for being outside the firewall, and one of them has been switched off. */
function hasOnlyLostVms({ workloads = [], digestWithVms }: Digests, { vms, shown }: KeptDigest): boolean {
  const waived = new Set(vms);
  return !!vms && workloads.every((name) => waived.has(name)) && digestWithVms?.(vms) === shown;
}
