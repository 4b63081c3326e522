import { cached } from '../collections.ts';
import type { Catalog } from './catalog.ts';
import { buildFilter, directedFilter, type Filter, type FilterPart, filterParts } from './filter.ts';
import type { Firewall, FirewallModel } from './model.ts';
import type { Ranges } from './ranges.ts';

/** A model's firewalls as filters, each built when it is first asked for. */
export class Firewalls {
  readonly #parts: ReadonlyMap<string, FilterPart[]>;
  readonly #catalog: Catalog;
  readonly #behind: (gateway: string) => Ranges;
  readonly #alone = new Map<string, Filter | undefined>();
  readonly #onPaths = new Map<string, Filter | undefined>();

  /** `behind` gives the addresses that the model's paths put behind a gateway. */
  constructor(model: FirewallModel, catalog: Catalog, behind: (gateway: string) => Ranges) {
    this.#parts = filterParts(model);
    this.#catalog = catalog;
    this.#behind = behind;
  }

  /** The firewall as it is judged by itself. */
  alone(id: string): Filter | undefined {
    return cached(this.#alone, id, () => {
      const firewall = this.#parts.get(id)?.find((part) => part.part === 'firewall');
      return firewall && this.#build(firewall);
    });
  }

  /** The firewall as a step of a path. */
  onPaths(id: string): Filter | undefined {
    return cached(this.#onPaths, id, () => {
      const filter = this.alone(id);
      return filter && this.#directed(filter);
    });
  }

  /** The same for a firewall that the model lacks, with the model's rules that name it. */
  missing(firewall: Firewall): Filter {
    return this.#directed(this.#build(firewall));
  }

  #partsWith(firewall: Firewall): FilterPart[] {
    return [firewall, ...(this.#parts.get(firewall.id) ?? []).filter(({ part }) => part !== 'firewall')];
  }

  #build(firewall: Firewall): Filter {
    return buildFilter(firewall, this.#partsWith(firewall), this.#catalog, this.#behind(firewall.id));
  }

  /** A gateway with nothing known behind it is on no path, so it goes on being judged by itself. */
  #directed(filter: Filter): Filter {
    const { firewall } = filter;
    return this.#behind(firewall.id).length > 0
      ? directedFilter(filter, this.#partsWith(firewall), this.#catalog)
      : filter;
  }
}
