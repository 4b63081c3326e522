import { isDeepStrictEqual } from 'node:util';
import { append } from '../../../collections.ts';
import { DriftwallError } from '../../../errors.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { isRecord } from '../../../json.ts';
import type { Kind } from '../kinds.ts';
import { stepsOf } from '../paths.ts';

/** One object of the Policy API, whether the tree or a list gave it. */
export interface Node {
  kind: Kind;
  /** Absent when the manager gave the object neither a path nor an id. */
  path?: string;
  raw: Attributes;
}

/** No node for an object that awaits deletion. */
export function nodesOf(kind: Kind, parent: string | undefined, items: readonly unknown[]): Node[] {
  return items.flatMap((item) => {
    const raw = isRecord(item) ? item : {};
    if (raw.marked_for_delete === true) return [];
    if (typeof raw.path === 'string' && raw.path) return { kind, raw, path: raw.path };
    const list = parent && `${parent}/${kind.collection}`;
    if (kind.isSingle) return { kind, raw, path: list };
    return { kind, raw, path: list && typeof raw.id === 'string' ? `${list}/${raw.id}` : undefined };
  });
}

/** Some managers list an object twice. Copies that differ prove nothing, so they fail the read. */
export function withoutRepeats(nodes: readonly Node[]): Node[] {
  const seen = new Map<string | undefined, Node>();
  return nodes.filter((node) => {
    const first = node.path && seen.get(node.path);
    if (!first) return seen.set(node.path, node);
    if (isDeepStrictEqual(first.raw, node.raw)) return false;
    throw new DriftwallError(`the manager gave two different copies of ${node.path}. Run again when it is quiet.`);
  });
}

/** Every object that was read, as the manager gave it. */
export class Nodes {
  readonly all: Node[] = [];
  readonly #byPath = new Map<string | undefined, Node>();
  readonly #byKind = new Map<string, Node[]>();
  /** By kind, then by the path of anything above. Built on first use. */
  readonly #byAncestor = new Map<string, Map<string, Node[]>>();

  constructor(nodes: readonly Node[]) {
    this.add(nodes);
  }

  add(nodes: readonly Node[]): void {
    for (const node of nodes) {
      this.all.push(node);
      this.#byPath.set(node.path, node);
      append(this.#byKind, node.kind.name, node);
      this.#byAncestor.delete(node.kind.name);
    }
  }

  at(path: string): Node | undefined {
    return this.#byPath.get(path);
  }

  of(kind: string): readonly Node[] {
    return this.#byKind.get(kind) ?? [];
  }

  hasAny(kind: string): boolean {
    return this.#byKind.has(kind);
  }

  /** The objects of the named kind at any depth below a path. */
  below(ancestor: string, kind: string): readonly Node[] {
    return (this.#byAncestor.get(kind) ?? this.#index(kind)).get(ancestor) ?? [];
  }

  #index(kind: string): Map<string, Node[]> {
    const index = new Map<string, Node[]>();
    for (const node of this.of(kind)) {
      for (const { path } of stepsOf(node.path ?? '').slice(0, -1)) append(index, path, node);
    }
    this.#byAncestor.set(kind, index);
    return index;
  }
}
