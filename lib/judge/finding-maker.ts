import { append, cached } from '../collections.ts';
import type { Config } from '../config/schema.ts';
import type { Finding } from '../findings/schema.ts';
import { firstToExpire, lapseOf, waiverFor, withWaiver } from '../waivers/match.ts';
import type { Waiver } from '../waivers/schema.ts';
import type { JudgeContext } from './context.ts';
import type { Describer } from './describer.ts';
import { type Draft, findingOf } from './finding.ts';
import type { KeptDigest, Past } from './recall/memory.ts';
import { Teams } from './teams.ts';

interface Terms {
  config: Pick<Config, 'teams' | 'folder'>;
  waivers: readonly Waiver[];
  past?: Past | null;
  now: Date;
}

/** The one place where a draft becomes a finding, and gets its teams and its waiver. */
export class FindingMaker {
  readonly teams: Teams;
  /** The former digests that findings still show, for the next run to show too. */
  readonly keptDigests = new Map<string, KeptDigest>();
  /** The waivers that cover a finding through its predecessors, and so are not unused. */
  readonly inheritedWaiverLines = new Set<number>();
  readonly #target: string;
  readonly #describer: Describer;
  readonly #terms: Terms;
  readonly #waivedDigests = new Map<string, string[]>();
  readonly #keptBefore: ReadonlyMap<string, KeptDigest>;
  readonly #inherited = new Map<Draft, (Waiver | undefined)[]>();
  readonly #plain = new Map<Draft, Finding>();

  constructor(context: JudgeContext, describer: Describer, terms: Terms) {
    this.teams = new Teams(terms.config, context);
    this.#target = context.target;
    this.#describer = describer;
    this.#terms = terms;
    this.#keptBefore = new Map(terms.past?.memory.digests.map((kept) => [kept.id, kept]));
    for (const { finding, digest } of terms.waivers)
      if (finding && digest) append(this.#waivedDigests, finding, digest);
  }

  make(draft: Draft): Finding {
    const { waivers, now } = this.#terms;
    const waiver = this.waiverOf(draft);
    const finding = withWaiver({ ...this.plain(draft), teams: this.teams.ofDraft(draft) }, waiver);
    const inherited = waiver ? this.#inheritedWaivers(draft) : [];
    for (const { line } of inherited) this.inheritedWaiverLines.add(line);
    const lapse = finding.waived ? undefined : lapseOf(finding, waivers, now);
    return lapse ? { ...finding, detail: [finding.detail, lapse].filter(Boolean).join(' ') } : finding;
  }

  /** Without its teams and its waiver. */
  plain(draft: Draft): Finding {
    return cached(this.#plain, draft, () => ({
      ...findingOf(draft, this.#target, this.#describer),
      digest: this.#digestOf(draft),
    }));
  }

  waiverOf(draft: Draft): Waiver | undefined {
    const { waivers, now } = this.#terms;
    return waiverFor(this.plain(draft), waivers, now) ?? firstToExpire(this.#inheritedWaivers(draft));
  }

  /** A fault that is the same as when it was waived or last seen shows the digest that it had then. */
  #digestOf({
    id,
    digest,
    formerDigest,
    otherDigests,
  }: Pick<Draft, 'id' | 'digest' | 'formerDigest' | 'otherDigests'>): string {
    const waived = this.#waivedDigests.get(id) ?? [];
    const last = this.#terms.past?.findings.get(id);
    if (waived.includes(digest)) return digest;
    const kept = this.#keptBefore.get(id);
    const isKnown = (one: string | undefined): boolean => !!one && (waived.includes(one) || last?.digest === one);
    const others = waived.length > 0 || last?.isFromFormat1 ? (otherDigests?.() ?? []) : [];
    const shown =
      [kept?.digest === digest ? kept.shown : undefined, formerDigest].find(isKnown) ??
      // On the first run after an upgrade, another effect of the same values is only driftwall seeing more.
      others.find((one) => last?.isFromFormat1 && one.digest === last.digest)?.digest ??
      others.find((one) => one.isAsBad && waived.includes(one.digest))?.digest ??
      digest;
    if (shown !== digest) this.keptDigests.set(id, { id, digest, shown });
    return shown;
  }

  /** The waivers of a draft's predecessors, if each of them has one. */
  #inheritedWaivers(draft: Draft): Waiver[] {
    const { waivers, now } = this.#terms;
    const inherited = cached(this.#inherited, draft, () =>
      (waivers.length > 0 ? (draft.predecessors?.() ?? []) : []).map((former) =>
        waiverFor({ ...this.plain(draft), id: former.id, digest: this.#digestOf(former) }, waivers, now),
      ),
    );
    return inherited.every((waiver) => waiver !== undefined) ? inherited : [];
  }
}
