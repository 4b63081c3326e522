import { append } from '../../../collections.ts';
import { textAt } from '../../../json.ts';
import { type Item, SERVICES } from '../client.ts';
import { securityTag } from '../types/security-tag.ts';
import { tagAttachment } from '../types/tag-attachment.ts';
import { addItems, isBuiltIn, noteVm, type Reader, valuesInState } from './context.ts';

export interface Tagging {
  tags: Item[];
  /** By the tag's id. */
  vmsOf: Map<string, string[]>;
  /** By the VM's id. */
  tagsOf: Map<string, Item[]>;
}

/** One read per tag that is in use. Nothing, unless all succeed: a VM's tags are spread over them. */
export async function readTags(reader: Reader): Promise<Tagging | undefined> {
  const { client, snapshot } = reader;
  const path = `${SERVICES}/securitytags/tag`;
  const tags = await snapshot.attempt('the security tags', { types: [securityTag, tagAttachment] }, () =>
    client.pages({ path, root: 'securityTags', items: 'securityTag' }),
  );
  if (!tags) return undefined;
  addItems(reader, securityTag, tags);

  const attached = valuesInState(reader, 'tagid', 'nsx_security_tag_attachment');
  const inUse = tags.filter((tag) => textAt(tag, 'vmCount') !== '0' || attached.has(tag.objectId));
  const lists = await Promise.all(
    inUse.map(({ objectId, name }) =>
      snapshot.attempt(`the VMs that carry the tag ${name}`, { types: [tagAttachment] }, () =>
        client.list({ path: `${path}/${encodeURIComponent(objectId)}/vm`, root: 'basicinfolist', items: 'basicinfo' }),
      ),
    ),
  );
  if (lists.includes(undefined)) return undefined;

  const tagging: Tagging = { tags, vmsOf: new Map(), tagsOf: new Map() };
  for (const [index, tag] of inUse.entries()) {
    for (const vm of lists[index] ?? []) {
      noteVm(reader, vm.objectId, vm.name, vm);
      append(tagging.vmsOf, tag.objectId, vm.objectId);
      append(tagging.tagsOf, vm.objectId, tag);
    }
  }
  return tagging;
}

/** A VM that no state tags is unmanaged only if it carries a tag that `matters`. */
export function addAttachments(reader: Reader, { tagsOf }: Tagging, matters: (tag: Item) => boolean): void {
  const inState = valuesInState(reader, 'moid', 'nsx_security_tag_attachment');
  for (const moid of new Set([...tagsOf.keys(), ...inState])) {
    const tags = (tagsOf.get(moid) ?? []).filter((tag) => !isBuiltIn(tag));
    noteVm(reader, moid);
    const identity = { key: moid, name: reader.vms.get(moid)?.name ?? moid, builtIn: !tags.some(matters) };
    reader.snapshot.add(tagAttachment, { tagid: tags.map(({ objectId }) => objectId) }, identity);
  }
}
