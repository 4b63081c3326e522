import { cached } from '../collections.ts';
import type { RuleRow } from '../findings/schema.ts';
import type { Catalog } from '../firewall/catalog.ts';
import { describeTraffic } from '../firewall/describe.ts';
import type { EndpointList, Endpoints, Rule, ServiceList } from '../firewall/model.ts';

/** A spreadsheet's cell holds 32,767 characters, and nobody reads as many. */
const MOST_ITEMS = 200;

/** Spells out the addresses and ports that a rule's groups and services stand for. */
export class ResolvedRules {
  readonly #catalog: Catalog;
  readonly #texts = new Map<string, string>();

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  of({ sources, destinations, services }: Rule): Pick<RuleRow, 'sourceAddresses' | 'destinationAddresses' | 'ports'> {
    return {
      sourceAddresses: this.#addresses(sources),
      destinationAddresses: this.#addresses(destinations),
      ports: services === 'any' ? services : this.#once(services, () => this.#portsIn(services)),
    };
  }

  #addresses(ends: Endpoints): string {
    if (ends === 'any') return ends;
    return `${ends.negated ? 'all but ' : ''}${this.#once(ends, () => this.#addressesIn(ends))}`;
  }

  #once(list: object, items: () => Iterable<string>): string {
    return cached(this.#texts, JSON.stringify(list), () => {
      const found = new Set<string>();
      for (const item of items()) {
        if (found.size === MOST_ITEMS) return `${[...found].join(', ')} and more`;
        found.add(item);
      }
      return [...found].join(', ') || 'nothing';
    });
  }

  *#addressesIn(ends: EndpointList): Generator<string> {
    const lists = new Set([ends]);
    for (const { addresses = [], workloads = [], groups = [] } of lists) {
      yield* addresses;
      for (const id of workloads) yield* this.#catalog.find('workload', id)?.addresses ?? [];
      for (const id of groups) {
        const group = this.#catalog.find('group', id);
        if (!group || group.bound) yield `(members of ${group?.name ?? id} are not certain)`;
        if (group) lists.add(group);
        if (lists.size > 10 * MOST_ITEMS) return yield '(and those of more groups)';
      }
    }
  }

  *#portsIn(list: ServiceList): Generator<string> {
    const lists = new Set([list]);
    for (const { traffic = [], services = [] } of lists) {
      yield* traffic.map(describeTraffic);
      for (const id of services) {
        const service = this.#catalog.find('service', id);
        if (!service || service.bound) yield `(ports of ${service?.name ?? id} are not certain)`;
        if (service) lists.add(service);
      }
    }
  }
}
