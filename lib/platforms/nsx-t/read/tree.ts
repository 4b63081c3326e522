import * as z from 'zod';
import { DriftwallError } from '../../../errors.ts';
import { asList } from '../../../estate/codecs.ts';
import { isRecord, recordsAt, recordsIn } from '../../../json.ts';
import type { NsxClient } from '../client.ts';
import { type Kind, kindsIn, namesWithAncestors, SPACE } from '../kinds.ts';
import { policyUrl } from '../paths.ts';
import { type Node, nodesOf, withoutRepeats } from './nodes.ts';

const treeSchema = z
  .object({ resource_type: z.string().optional(), children: z.custom<unknown[]>(Array.isArray).optional() })
  .refine(({ resource_type, children }) => resource_type ?? children);

/** Every object of these kinds in a space, in one request. */
export async function readTree(client: NsxClient, space: string, kinds: readonly Kind[]): Promise<Node[]> {
  const query = { type_filter: namesWithAncestors(kinds).join(';') };
  const { children } = await client.get({ path: policyUrl(space), query, mayStall: true }, treeSchema);
  const nodes: Node[] = [];
  collect(children, SPACE, space, nodes);
  const wanted = new Set(kinds);
  // A project's tree also shows what other spaces share with it.
  const own = `${space}/`;
  return withoutRepeats(nodes.filter(({ kind, path }) => wanted.has(kind) && (path?.startsWith(own) ?? true)));
}

function collect(children: unknown, holder: string, parent: string | undefined, nodes: Node[]): void {
  for (const wrapper of recordsIn(children)) {
    const name = String(wrapper.resource_type).replace(/^Child/, '');
    const kind = kindsIn(holder).find((each) => each.name === name);
    if (!kind || wrapper.marked_for_delete === true) continue;
    const [node] = nodesOf(kind, parent, [wrapper[name]]);
    if (!node) continue;
    nodes.push(node);
    if (name === 'Service' || name === 'Rule') takeEntries(node);
    else collect(node.raw.children ?? wrapper.children, name, node.path, nodes);
    takeInlineRules(node, nodes);
  }
}

/** Entries come inline, as children, or both. Some managers leave the type out of the children. */
function takeEntries({ path, raw }: Node): void {
  if (asList(raw.service_entries).length > 0) return;
  const entries = recordsAt(raw.children, '*.ServiceEntry');
  if (entries.some((entry) => !entry.resource_type)) throw new DriftwallError(`the entries of ${path} are not whole.`);
  raw.service_entries = entries;
}

/** Rules come as children. Only a policy that has none there is asked for its own list. */
function takeInlineRules({ kind, path, raw }: Node, nodes: Node[]): void {
  const rule = kindsIn(kind.name).find(({ collection }) => collection === 'rules');
  if (!rule) return;
  if (asList(raw.children).some((wrapper) => isRecord(wrapper) && wrapper.resource_type === `Child${rule.name}`))
    return;
  nodes.push(...nodesOf(rule, path, asList(raw.rules)));
}
