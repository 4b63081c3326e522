import { cached, groupBy } from '../collections.ts';
import type { Flow } from '../findings/schema.ts';
import { compareText } from '../text.ts';
import { box } from './box.ts';
import { Catalog } from './catalog.ts';
import { comparisonsFor } from './changes.ts';
import { type Effect, effectOfSuspects, futureOpening, opensWithin, type Suspect, suspectsIn } from './effect.ts';
import { EndpointLine } from './endpoint-line.ts';
import { type Example, flowOf } from './example.ts';
import { buildFilter, type Filter, type FilterPart, filterParts } from './filter.ts';
import type { EndpointList, FirewallModel, ModelPatch, Part } from './model.ts';
import { Search } from './search.ts';

export type { Effect };

interface EngineOptions {
  /** The address ranges that are not "outside". */
  internal: readonly string[];
  /** How many packets one question may try before it is undecided. */
  steps?: number;
}

const STEPS = 100_000;

/**
 * Answers questions about one model. It is pure, and builds each index when a question first needs it.
 *
 * This folder, from the bottom up:
 * - Sets of packets. Endpoints and services are numbered (endpoint-line.ts, service-line.ts), so a set of either is a
 *   few ranges (ranges.ts), and a set of packets is a box of them (box.ts). catalog.ts turns groups into such sets.
 *   pools.ts covers workloads whose own addresses are not known.
 * - Firewalls. A rule at one enforcement point is a clause (clause.ts), that point's ordered clauses are a stage
 *   (stage.ts), and a firewall's stages are a filter (filter.ts).
 * - search.ts finds a packet that given clauses decide, or proves that there is none.
 * - The questions, each a few searches: effect.ts, gaps.ts, shadowing.ts, breaches.ts and reach.ts.
 */
export class FirewallEngine {
  readonly model: FirewallModel;
  readonly #options: EngineOptions;
  readonly #byKind: ReadonlyMap<Part['part'], Part[]>;
  readonly #filters = new Map<string, Filter | undefined>();
  #byFirewall: ReadonlyMap<string, FilterPart[]> | undefined;
  #catalog: Catalog | undefined;

  constructor(model: FirewallModel, options: EngineOptions) {
    this.model = model;
    this.#options = options;
    this.#byKind = groupBy(model, ({ part }) => part);
  }

  /** The flows on which the live model disagrees with the patched one, in which some drift is undone. */
  effectOf(patch: ModelPatch): Effect {
    const suspects = this.#suspects(patch);
    const effect = effectOfSuspects(this, suspects);
    return effect.flows.length > 0 ? effect : { ...effect, opensWith: futureOpening(this, suspects) };
  }

  /**
   * The same for many drifts undone together, by the id of the changed rule that decides, whether in the live model or
   * in the patched one. An exclusion, or a firewall that is off, has its own id. Ids with no effect are left out.
   */
  jointEffectOf(patch: ModelPatch): Map<string, Effect> {
    const effects = [...groupBy(this.#suspects(patch), ({ id }) => id)].map(
      ([id, suspects]) => [id, effectOfSuspects(this, suspects)] as const,
    );
    return new Map(effects.filter(([, { flows, undecided }]) => flows.length > 0 || undecided));
  }

  /** Whether the live model lets anything reach these ends that the patched one does not. */
  opensTo(patch: ModelPatch, ends: EndpointList): boolean {
    return opensWithin(this, this.#suspects(patch), box({ to: this.catalog.endpoints(ends).maybe }));
  }

  partsOf<Kind extends Part['part']>(kind: Kind): readonly Extract<Part, { part: Kind }>[] {
    return (this.#byKind.get(kind) ?? []) as Extract<Part, { part: Kind }>[];
  }

  get catalog(): Catalog {
    this.#catalog ??= new Catalog(new EndpointLine(this.partsOf('workload'), this.#options.internal), this.model);
    return this.#catalog;
  }

  /** Distributed firewalls first. Each is judged by itself. */
  get filters(): Filter[] {
    return this.partsOf('firewall')
      .toSorted((a, b) => compareText(a.kind, b.kind) || compareText(a.id, b.id))
      .flatMap(({ id }) => this.#filterOf(id) ?? []);
  }

  /** A search with the budget of one question. */
  newSearch(): Search {
    return new Search(this.catalog.line, this.#options.steps ?? STEPS);
  }

  flowOf(effect: Flow['effect'], example: Example): Flow {
    return flowOf(this.catalog, effect, example);
  }

  #suspects(patch: ModelPatch): Suspect[] {
    return suspectsIn(comparisonsFor(patch, this.catalog, (id) => this.#filterOf(id)));
  }

  #filterOf(id: string): Filter | undefined {
    return cached(this.#filters, id, () => {
      this.#byFirewall ??= filterParts(this.model);
      const parts = this.#byFirewall.get(id) ?? [];
      const firewall = parts.find((part) => part.part === 'firewall');
      return firewall && buildFilter(firewall, parts, this.catalog);
    });
  }
}
