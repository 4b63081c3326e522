import type { ReadContext } from '../../../contract/platform.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import type { NsxClient } from '../client.ts';
import { MAIN_KINDS } from '../kinds.ts';
import { LOCAL } from '../paths.ts';
import { readDetails } from './details.ts';
import { ListReader } from './lists.ts';
import type { Node } from './nodes.ts';
import { readTree } from './tree.ts';

/** What was read of one space. */
export interface Space {
  path: string;
  name: string;
  nodes: Node[];
  /** For a project or a VPC: the ids of its VMs, where they are known. */
  vms?: string[];
  /** More fields of its `space` object. */
  facts?: Attributes;
}

/** Every object in the manager's own space, a project's or a Global Manager's. None where there is no such space. */
export async function readSpace(path: string, client: NsxClient, context: ReadContext): Promise<Node[]> {
  const main = readMain(path, client, context);
  return (await Promise.all([main, readDetails(client, context.snapshot, path, main)])).flat();
}

/** However the tree fails, the lists either give the same objects or say what is wrong. */
async function readMain(path: string, client: NsxClient, context: ReadContext): Promise<Node[]> {
  const nodes = await readTree(client, path, MAIN_KINDS).catch(() => []);
  const isWhole = path === LOCAL ? isWholeTree(nodes, context) : nodes.length > 0;
  return isWhole ? nodes : new ListReader(client, context.snapshot, path, MAIN_KINDS).readSpace();
}

/** A manager has a domain and, beside it, its built-in services. A tree that lacks either proves nothing missing. */
function isWholeTree(nodes: readonly Node[], { instances }: ReadContext): boolean {
  const isBesideDomains = (path: unknown): boolean => /^\/infra\/(?!domains\/)/.test(String(path));
  if (!nodes.some(({ kind }) => kind.name === 'Domain')) return false;
  return (
    nodes.some(({ path }) => isBesideDomains(path)) ||
    !instances.some(({ attributes }) => isBesideDomains(attributes.path))
  );
}
