import { groupBy } from '../../collections.ts';
import { pick } from '../../json.ts';
import type { ManagedObject } from './api/collector.ts';
import { type Reference, textOf } from './api/soap.ts';

/** The four folders that every datacenter has and the vSphere Client hides. */
export const SECTIONS = ['vm', 'host', 'network', 'datastore'] as const;

/** What a VM's devices call an entity by, where that is not its name. */
const ALIASES = new Map([
  ['DistributedVirtualPortgroup', 'config.key'],
  ['OpaqueNetwork', 'summary.opaqueNetworkId'],
]);

/** Where an entity is. Names in it are as vCenter stores them, with `/` as `%2f`. */
export interface Place {
  /** From the root, as `terraform import` wants it. */
  path: string;
  /** The folders down to and including the entity, from the datacenter's hidden folder or else from the root. */
  folders: string;
  datacenter?: string;
  section?: (typeof SECTIONS)[number];
}

/** The tree of managed entities, as far as it could be read. */
export class Inventory {
  readonly entities = new Map<string, ManagedObject>();
  /** The ids that something names, and that vCenter said it does not have. */
  readonly deleted = new Set<string>();
  readonly root: string;
  readonly #places = new Map<string, Place | undefined>();
  #aliases?: Map<string, ManagedObject[]>;

  constructor(root: string) {
    this.root = root;
    this.#places.set(root, { path: '', folders: '' });
  }

  /** The entity that a reference element names. */
  at(reference: unknown): ManagedObject | undefined {
    return this.entities.get(textOf(reference));
  }

  parentOf(entity: ManagedObject): ManagedObject | undefined {
    return this.at(entity.properties.parent);
  }

  /** Nothing when an ancestor could not be read, or for a VM in a vApp, which is in no folder. */
  placeOf(entity: ManagedObject | undefined): Place | undefined {
    if (!entity) return undefined;
    if (!this.#places.has(entity.id)) {
      // Set first, so that a cycle of parents ends.
      this.#places.set(entity.id, undefined);
      this.#places.set(entity.id, this.#locate(entity));
    }
    return this.#places.get(entity.id);
  }

  /** The id of the datastore in a path such as `[ds1] web/web.vmx`. Its name is unique only within a datacenter. */
  datastoreOf(vm: ManagedObject, file: unknown): string | undefined {
    const namesakes = this.#knownAs('Datastore', /^\[(.*?)\]/.exec(textOf(file))?.[1]);
    const datacenter = this.placeOf(this.parentOf(vm) ?? this.at(vm.properties.resourcePool))?.datacenter;
    return namesakes.find((datastore) => this.placeOf(datastore)?.datacenter === datacenter)?.id;
  }

  /** The id of the network that a network adapter's backing names, in any of its three ways. */
  networkOf(backing: unknown): string | undefined {
    const [key, uuid] = [textOf(pick(backing, 'port.portgroupKey')), pick(backing, 'port.switchUuid')];
    const isOnSwitch = ({ properties }: ManagedObject): boolean =>
      this.at(pick(properties, 'config.distributedVirtualSwitch'))?.properties.uuid === uuid;
    // A port group's key is its id, unless it was imported from another vCenter.
    if (key) return this.#knownAs('DistributedVirtualPortgroup', key).find(isOnSwitch)?.id ?? key;
    const opaque = pick(backing, 'opaqueNetworkId');
    if (opaque) return this.#knownAs('OpaqueNetwork', opaque)[0]?.id;
    const [named, namesake] = this.#knownAs('Network', pick(backing, 'deviceName'));
    return textOf(pick(backing, 'network')) || (namesake ? undefined : (named?.id ?? ''));
  }

  #knownAs(type: string, alias: unknown): ManagedObject[] {
    this.#aliases ??= groupBy(this.entities.values(), (entity) => {
      return `${entity.type} ${pick(entity.properties, ALIASES.get(entity.type) ?? 'name')}`;
    });
    return this.#aliases.get(`${type} ${alias}`) ?? [];
  }

  #locate(entity: ManagedObject): Place | undefined {
    const parent = this.parentOf(entity);
    const above = this.placeOf(parent);
    const name = textOf(entity.properties.name);
    if (!parent || !above || !name) return undefined;
    const place = { ...above, path: `${above.path}/${name}` };
    if (entity.type === 'Datacenter') return { ...place, folders: '', datacenter: entity.id };
    if (parent.type === 'Datacenter') {
      const section = SECTIONS.find((each) => textOf(pick(parent.properties, `${each}Folder`)) === entity.id);
      return section && { ...place, section };
    }
    return entity.type === 'Folder' ? { ...place, folders: above.folders ? `${above.folders}/${name}` : name } : place;
  }
}

export interface InventoryRead {
  inventory: Inventory;
  /** Why the list of everything could not be read to its end. */
  listFailure?: string;
  /** Entities that the list left out, and that were read by id. */
  recovered: ManagedObject[];
  /** Entities that may exist although nothing of them could be read. */
  unanswered: (Reference & { reason: string })[];
}
