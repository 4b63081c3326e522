import { cached } from '../collections.ts';
import type { Config } from '../config/schema.ts';
import type { Finding } from '../findings/schema.ts';
import { firstToExpire, lapseOf, waiverFor, withWaiver } from '../waivers/match.ts';
import type { Waiver } from '../waivers/schema.ts';
import type { JudgeContext } from './context.ts';
import type { Describer } from './describer.ts';
import { type Draft, findingOf } from './finding.ts';
import { LastingDigests } from './lasting-digests.ts';
import type { Past } from './recall/memory.ts';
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
  readonly digests: LastingDigests;
  /** The waivers that cover a finding through its predecessors, and so are not unused. */
  readonly inheritedWaiverLines = new Set<number>();
  readonly #target: string;
  readonly #describer: Describer;
  readonly #terms: Terms;
  readonly #inherited = new Map<Draft, (Waiver | undefined)[]>();
  readonly #plain = new Map<Draft, Finding>();

  constructor(context: JudgeContext, describer: Describer, terms: Terms) {
    this.teams = new Teams(terms.config, context);
    this.#target = context.target;
    this.#describer = describer;
    this.#terms = terms;
    this.digests = new LastingDigests(terms.waivers, terms.past);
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
      digest: this.digests.of(draft),
    }));
  }

  waiverOf(draft: Draft): Waiver | undefined {
    const { waivers, now } = this.#terms;
    return waiverFor(this.plain(draft), waivers, now) ?? firstToExpire(this.#inheritedWaivers(draft));
  }

  /** The waivers of a draft's predecessors, if each of them has one. */
  #inheritedWaivers(draft: Draft): Waiver[] {
    const { waivers, now } = this.#terms;
    const inherited = cached(this.#inherited, draft, () =>
      (waivers.length > 0 ? (draft.predecessors?.() ?? []) : []).map((former) =>
        waiverFor({ ...this.plain(draft), id: former.id, digest: this.digests.of(former) }, waivers, now),
      ),
    );
    return inherited.every((waiver) => waiver !== undefined) ? inherited : [];
  }
}
