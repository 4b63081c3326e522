import * as z from 'zod';
import { asList } from '../../../estate/codecs.ts';
import { isRecord } from '../../../json.ts';
import type { NsxClient } from '../client.ts';
import { policyUrl } from '../paths.ts';
import { recordsIn } from '../types/common.ts';
import { type Node, nodesOf } from './nodes.ts';

const treeSchema = z
  .object({ resource_type: z.string().optional(), children: z.custom<unknown[]>(Array.isArray).optional() })
  .refine(({ resource_type, children }) => resource_type ?? children);

/** Every object of these kinds in a space, in one request. A kind comes only if its ancestors are named too. */
export async function readTree(client: NsxClient, space: string, kinds: readonly string[]): Promise<Node[]> {
  const request = { path: policyUrl(space), query: { type_filter: kinds.join(';') }, mayStall: true };
  const nodes: Node[] = [];
  collect((await client.get(request, treeSchema)).children, space, nodes);
  const wanted = new Set(kinds);
  // A project's tree also shows what other spaces share with it.
  return nodes.filter(({ kind, path }) => wanted.has(kind) && (path?.startsWith(`${space}/`) ?? true));
}

function collect(children: unknown, parent: string | undefined, nodes: Node[]): void {
  for (const wrapper of recordsIn(children)) {
    if (wrapper.marked_for_delete === true) continue;
    const kind = String(wrapper.resource_type).replace(/^Child/, '');
    const [node] = nodesOf(kind, parent, [wrapper[kind]]);
    if (!node) continue;
    nodes.push(node);
    if (kind === 'Service' || kind === 'Rule') takeEntries(node);
    else collect(node.raw.children ?? wrapper.children, node.path, nodes);
    if (kind.endsWith('Policy')) takeInlineRules(node, nodes);
  }
}

/** Entries come inline, as children, or both. */
function takeEntries({ raw }: Node): void {
  if (asList(raw.service_entries).length > 0) return;
  raw.service_entries = recordsIn(raw.children).map((wrapper) => wrapper.ServiceEntry);
}

/** Rules come as children. Only a policy that has none there is asked for its own list. */
function takeInlineRules({ path, raw }: Node, nodes: Node[]): void {
  if (asList(raw.children).some((wrapper) => isRecord(wrapper) && wrapper.resource_type === 'ChildRule')) return;
  nodes.push(...nodesOf('Rule', path, asList(raw.rules)));
}
