import { groupBy } from '../collections.ts';
import type { Flow } from '../findings/schema.ts';
import { compareText } from '../text.ts';
import { type Box, box } from './box.ts';
import { Catalog } from './catalog.ts';
import { causesIn } from './causes.ts';
import { type Cause, type Effect, effectOfCauses } from './effect.ts';
import { EndpointLine } from './endpoint-line.ts';
import { type Example, flowOf } from './example.ts';
import type { Filter } from './filter.ts';
import { Firewalls } from './firewalls.ts';
import type { EndpointList, Firewall, FirewallModel, ModelPatch, Part, Rule } from './model.ts';
import { widened } from './patched-filter.ts';
import type { PathPart } from './path-model.ts';
import { isPathPart, Layout } from './paths/layout.ts';
import { placedExample } from './paths/placed-example.ts';
import { World } from './paths/world.ts';
import { NOTHING } from './ranges.ts';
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
 *   shared-addresses.ts covers workloads whose own addresses are not known.
 * - Firewalls. A rule at one enforcement point is a clause (clause.ts), that point's ordered clauses are a stage
 *   (stage.ts), and a firewall's stages are a filter (filter.ts).
 * - search.ts finds a packet that given clauses decide, or proves that there is none.
 * - paths/ lays firewalls end to end, with the routes, NAT rules and balancers between them: start at way.ts.
 * - The questions, each a few searches: effect.ts, gaps.ts, shadowing.ts, breaches.ts, reach.ts and listing.ts.
 */
export class FirewallEngine {
  readonly model: FirewallModel;
  readonly #options: EngineOptions;
  readonly #byKind: ReadonlyMap<Part['part'], Part[]>;
  #world: World | undefined;
  #built: Firewalls | undefined;
  #catalog: Catalog | undefined;

  constructor(model: FirewallModel, options: EngineOptions) {
    this.model = model;
    this.#options = options;
    this.#byKind = groupBy(model, ({ part }) => part);
  }

  /** The flows on which the live model disagrees with the patched one, in which some drift is undone. */
  effectOf(patch: ModelPatch): Effect {
    const causes = this.#causesIn(patch);
    const effect = effectOfCauses(causes, () => this.newSearch());
    if (effect.flows.length > 0) return effect;
    const search = this.newSearch();
    const events = ['new-address', 'new-workload'] as const;
    return { ...effect, opensWith: events.find((event) => causes.some((cause) => cause.opensWith?.(event, search))) };
  }

  /**
   * The same for many drifts undone together, by the id of the changed rule that decides, whether in the live model or
   * in the patched one. Any other part that decides, such as a NAT rule, has its own id. Ids with no effect are left out.
   */
  jointEffectOf(patch: ModelPatch): Map<string, Effect> {
    const effects = [...groupBy(this.#causesIn(patch), ({ id }) => id)].map(
      ([id, causes]) => [id, effectOfCauses(causes, () => this.newSearch())] as const,
    );
    return new Map(effects.filter(([, { flows, undecided }]) => flows.length > 0 || undecided));
  }

  /** Whether the live model lets anything reach these ends that the patched one does not. */
  opensTo(patch: ModelPatch, ends: EndpointList): boolean {
    return this.shiftsOf(patch)('opened', [box({ to: this.catalog.endpoints(ends).maybe })]);
  }

  /** Asks whether the live model opens, or closes, any packet within some boxes. Undecided counts as yes. */
  shiftsOf(patch: ModelPatch): (shift: 'opened' | 'closed', limits: readonly Box[]) => boolean {
    const causes = this.#causesIn(patch);
    return (shift, limits) => {
      const search = this.newSearch();
      return causes.some((cause) => cause.shifts(shift, limits, search)) || search.undecided;
    };
  }

  partsOf<Kind extends Part['part']>(kind: Kind): readonly Extract<Part, { part: Kind }>[] {
    return (this.#byKind.get(kind) ?? []) as Extract<Part, { part: Kind }>[];
  }

  get catalog(): Catalog {
    this.#catalog ??= new Catalog(new EndpointLine(this.partsOf('workload'), this.#options.internal), this.model);
    return this.#catalog;
  }

  /** Whether the model says which way packets take. If not, each firewall is judged by itself. */
  get hasPaths(): boolean {
    return this.partsOf('gateway').length > 0;
  }

  get world(): World {
    const distributed = (): Firewall[] =>
      this.partsOf('firewall')
        .filter(({ kind }) => kind === 'distributed')
        .sort((a, b) => compareText(a.id, b.id));
    // The model is in no order, and examples must not depend on it.
    const parts = (): PathPart[] =>
      this.hasPaths ? this.model.filter(isPathPart).sort((a, b) => compareText(a.id, b.id)) : [];
    this.#world ??= new World(new Layout(parts(), this.catalog), distributed(), (id) => this.#firewalls.onPaths(id));
    return this.#world;
  }

  /** Distributed firewalls first. Each is judged by itself. */
  get filters(): Filter[] {
    return this.partsOf('firewall')
      .toSorted((a, b) => compareText(a.kind, b.kind) || compareText(a.id, b.id))
      .flatMap(({ id }) => this.#firewalls.alone(id) ?? []);
  }

  /** The gateway firewall that holds a rule. Nothing for a rule of a distributed one. */
  gatewayOf({ firewall }: Rule): Firewall | undefined {
    const own = this.#firewalls.alone(firewall)?.firewall;
    return own?.kind === 'gateway' ? own : undefined;
  }

  /** A search with the budget of one question. */
  newSearch(): Search {
    return new Search(this.catalog.line, this.#options.steps ?? STEPS);
  }

  /** An example that one firewall allows is followed along its path, to show what else has a say. */
  flowOf(effect: Flow['effect'], example: Example): Flow {
    const placed = this.hasPaths && effect === 'allowed' && placedExample(this.world, example, this.newSearch());
    return placed || flowOf(this.catalog, effect, example);
  }

  #causesIn(patch: ModelPatch): Cause[] {
    const hasPaths = this.hasPaths || patch.added.some(({ part }) => part === 'gateway');
    return causesIn(widened(patch, this.catalog), this.catalog, this.#firewalls, hasPaths ? this.world : undefined);
  }

  get #firewalls(): Firewalls {
    this.#built ??= new Firewalls(this.model, this.catalog, (id) => {
      const gateway = this.hasPaths ? this.world.layout.gateway(id) : undefined;
      return gateway ? this.world.layout.behind(gateway) : NOTHING;
    });
    return this.#built;
  }
}
