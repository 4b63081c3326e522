import type { Catalog } from '../catalog.ts';
import type { Leg } from '../legs.ts';
import type { Firewall, Gateway } from '../model.ts';
import { type Ranges, subtract, union } from '../ranges.ts';
import type { Stage } from '../stage.ts';
import type { Layout } from './layout.ts';
import { type Spot, Spots } from './spots.ts';
import { type Check, checksAt } from './way.ts';

/** A firewall's stages on one side of a patch. */
export interface Stages {
  firewall: Firewall;
  stages: readonly Stage[];
}

/** The live world, and the one that a patch makes of it. */
export type Worlds = Record<'live' | 'undone', World>;

/** All that decides a packet's trip: a layout, and the firewalls on it. A patch makes a second world. */
export class World {
  readonly layout: Layout;
  readonly catalog: Catalog;
  readonly spots: Spots;
  readonly distributed: readonly Firewall[];
  readonly stagesOf: (firewall: string) => Stages | undefined;
  #routed: Ranges | undefined;

  constructor(
    layout: Layout,
    distributed: readonly Firewall[],
    stagesOf: World['stagesOf'],
    spots = new Spots(layout, distributed),
  ) {
    this.layout = layout;
    this.catalog = layout.catalog;
    this.distributed = distributed;
    this.stagesOf = stagesOf;
    this.spots = spots;
  }

  /** This world with another layout, or other stages for some firewalls. */
  with(layout: Layout, changed: readonly Stages[]): World {
    const byId = new Map(changed.map((one) => [one.firewall.id, one]));
    const isNew = (firewall: Firewall): boolean => firewall.kind === 'distributed' && !this.stagesOf(firewall.id);
    const distributed = [...this.distributed, ...changed.map(({ firewall }) => firewall).filter(isNew)];
    const twin = layout.twin === this.layout ? this.spots : undefined;
    const spots = layout === this.layout ? this.spots : new Spots(layout, distributed, twin);
    return new World(layout, distributed, (id) => byId.get(id) ?? this.stagesOf(id), spots);
  }

  /** Addresses that are not internal, and not on the platform's own networks. */
  get outside(): Ranges {
    return this.spots.sources(this.catalog.line.outside).find(({ kind }) => kind === 'beyond')?.points ?? [];
  }

  /** All that sends and receives across routers. */
  get routed(): Ranges {
    const spots = (): Spot[] => this.spots.sources(this.spots.machines).filter(({ kind }) => kind !== 'link-local');
    this.#routed ??= union(spots().map((spot) => this.occupied(spot).points));
    return this.#routed;
  }

  /** A spot without its vacant addresses: those on the platform's own networks at which there is no workload. */
  occupied(spot: Spot): Spot {
    const isForWorkloads = spot.kind === 'network' && !spot.network?.remote && this.distributed.length > 0;
    return isForWorkloads ? { ...spot, points: subtract(spot.points, this.catalog.line.bare) } : spot;
  }

  /** The distributed firewalls' checks, as a packet leaves its source or enters its destination. */
  workloadChecks(point: 'out' | 'in', leg: Leg): Check[] {
    return this.distributed.flatMap(({ id }) =>
      checksAt(this.stagesOf(id) as Stages, leg, ({ place }) => place.point === point).reverse(),
    );
  }

  /** None for a gateway that has no firewall. */
  gatewayChecks({ id }: Pick<Gateway, 'id'>, direction: 'in' | 'out', leg: Leg): Check[] {
    const filter = this.stagesOf(id);
    return filter
      ? checksAt(filter, leg, ({ place }) => !place.ethernet && (place.direction ?? direction) === direction)
      : [];
  }
}
