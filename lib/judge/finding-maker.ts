import { append, cached } from '../collections.ts';
import type { Config } from '../config/schema.ts';
import type { Finding } from '../findings/schema.ts';
import { lapseOf, waiverFor, withWaiver } from '../waivers/match.ts';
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
  readonly #target: string;
  readonly #describer: Describer;
  readonly #terms: Terms;
  readonly #waivedDigests = new Map<string, string[]>();
  readonly #keptBefore: ReadonlyMap<string, KeptDigest>;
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
    const finding = withWaiver({ ...this.plain(draft), teams: this.teams.ofDraft(draft) }, waivers, now);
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
    return waiverFor(this.plain(draft), this.#terms.waivers, this.#terms.now);
  }

  /** A fault that is the same as when it was waived or last seen shows the digest that it had then. */
  #digestOf({ id, digest, formerDigest, digestsIfWorse }: Draft): string {
    const waived = this.#waivedDigests.get(id) ?? [];
    if (waived.includes(digest)) return digest;
    const kept = this.#keptBefore.get(id);
    const isKnown = (former: string): boolean =>
      waived.includes(former) || this.#terms.past?.digests.get(id) === former;
    const shown = [kept?.digest === digest ? kept.shown : undefined, formerDigest].find((one) => one && isKnown(one));
    if (shown && shown !== digest) this.keptDigests.set(id, { id, digest, shown });
    return shown ?? (waived.length > 0 ? digestsIfWorse?.().find((one) => waived.includes(one)) : undefined) ?? digest;
  }
}
