import { asList } from '../../../estate/codecs.ts';
import type { Scope, Snapshot } from '../../../estate/snapshot.ts';
import { ifThere } from '../../../http/failure.ts';
import { NOT_OFFERED, type NsxClient } from '../client.ts';
import { canBeAt, KINDS, type Kind, kindsIn, SPACE, withDescendants } from '../kinds.ts';
import { GLOBAL, LOCAL, parentOf, policyUrl, projectOf, spaceOf } from '../paths.ts';
import { objectTypes, typesOf } from '../types/index.ts';
import { type Node, nodesOf, withoutRepeats } from './nodes.ts';

/** Reads some kinds list by list, for when their tree cannot be had. It costs a request for each parent and kind. */
export class ListReader {
  readonly #client: NsxClient;
  readonly #snapshot: Snapshot;
  readonly #space: string;
  readonly #kinds: readonly Kind[];

  constructor(client: NsxClient, snapshot: Snapshot, space: string, kinds: readonly Kind[]) {
    this.#client = client;
    this.#snapshot = snapshot;
    this.#space = space;
    this.#kinds = kinds;
  }

  /** A whole space. Its domains come first, since they show whether it is there at all. */
  async readSpace(): Promise<Node[]> {
    const space = this.#space;
    const [domain, ...others] = this.#kindsIn(SPACE) as [Kind, ...Kind[]];
    const whole = { types: typesOf(KINDS), under: space === GLOBAL ? space : projectOf(space) };
    const domains = await (space === LOCAL
      ? this.#list(domain, space)
      : this.#list({ ...domain, isOptional: space === GLOBAL }, space, whole));
    // A manager outside a federation has no global space.
    if (space !== LOCAL && (!domains || (domains.length === 0 && space === GLOBAL))) return [];
    // A project has its domain even if it does not list it.
    const paths =
      domains?.length === 0 ? [`${space}/domains/default`] : (domains ?? []).flatMap(({ path }) => path ?? []);
    const below = await Promise.all([
      ...paths.map((path) => this.readBelow(domain.name, path)),
      ...others.map((kind) => this.#readKind(kind, space)),
    ]);
    return [...(domains ?? []), ...below.flat()];
  }

  /** All that one object holds, at any depth. */
  async readBelow(holder: string, path: string): Promise<Node[]> {
    const kinds = this.#kindsIn(holder).filter((kind) => canBeAt(kind, path));
    return (await Promise.all(kinds.map((kind) => this.#readKind(kind, path)))).flat();
  }

  #kindsIn(holder: string): Kind[] {
    return kindsIn(holder).filter((kind) => this.#kinds.includes(kind));
  }

  async #readKind(kind: Kind, parent: string): Promise<Node[]> {
    const nodes = kind.ids ? [] : ((await this.#list(kind, parent)) ?? []);
    const paths =
      kind.ids?.map((id) => `${parent}/${kind.collection}/${id}`) ?? nodes.flatMap(({ path }) => path ?? []);
    return [...nodes, ...(await Promise.all(paths.map((path) => this.readBelow(kind.name, path)))).flat()];
  }

  #list(kind: Kind, parent: string, scope?: Scope): Promise<Node[] | undefined> {
    return readList(this.#client, this.#snapshot, kind, parent, scope);
  }
}

/** The objects of one kind in one parent, or nothing if they could not be read. */
export function readList(
  client: NsxClient,
  snapshot: Snapshot,
  kind: Kind,
  parent: string,
  scope = scopeOf(kind, parent),
): Promise<Node[] | undefined> {
  const path = `${parent}/${kind.collection}`;
  // Other spaces lack some of the manager's own lists.
  const lacking = kind.isOptional ? NOT_OFFERED : spaceOf(parent) === LOCAL ? [] : [404];
  const items = async (): Promise<unknown[]> => {
    if (kind.collection === 'rules') return rulesOf(client, parent);
    if (kind.isSingle) return asList(await ifThere(client.object(path), lacking));
    return (await ifThere(client.list(policyUrl(path)), lacking)) ?? [];
  };
  const what = kind.collection === 'rules' ? `the rules of ${parent}` : path;
  return snapshot.attempt(what, scope, async () => withoutRepeats(nodesOf(kind, parent, await items())));
}

/** What a failed list leaves unknown. A kind without objects of its own is part of the object that holds it. */
function scopeOf(kind: Kind, parent: string): Scope {
  const path = `${parent}/${kind.collection}`;
  const holder = kind.type ? undefined : parentOf(path);
  const types = typesOf(withDescendants(kind));
  if (!holder) return { types, under: kind.isSingle ? parent : path };
  return { types: objectTypes.filter(({ name }) => name === holder.type), key: holder.key };
}

/** A policy holds its rules, unless it has very many. */
async function rulesOf(client: NsxClient, policy: string): Promise<unknown[]> {
  const list = (): Promise<unknown[]> => client.list(policyUrl(`${policy}/rules`));
  const body = await ifThere(client.object(policy));
  if (!body) return list();
  const isWhole = asList(body.rules).length >= Number(body.rule_count ?? (body.rules ? 0 : 1));
  return (isWhole ? undefined : await ifThere(list())) ?? asList(body.rules);
}
