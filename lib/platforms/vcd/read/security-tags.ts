import * as z from 'zod';
import { append } from '../../../collections.ts';
import { urnIn } from '../ids.ts';
import { firewallGroup } from '../types/firewall-group.ts';
import { securityTag } from '../types/security-tag.ts';
import { SINCE } from '../versions.ts';
import { type Reader, readIfAllowed } from './reader.ts';

const valueSchema = z.object({ tag: z.string().min(1) }).transform(({ tag }) => ({ id: tag, name: tag }));

/**
 * The tags of a VM by its key, if a dynamic group or a state depends on them. It costs one request for each tag. Tags
 * belong to one organization, so the provider's login has none to list.
 */
export async function readSecurityTags(reader: Reader): Promise<((vm: string) => string[]) | undefined> {
  const { client, snapshot } = reader;
  const areNeeded =
    reader.managed('vcd_vapp_vm', 'vcd_vm').some(({ security_tags }) => security_tags !== undefined) ||
    snapshot.objects.some(({ type, form }) => type === firewallGroup.name && form.type === 'VM_CRITERIA');
  if (!areNeeded || reader.isProvider || !client.offers(SINCE.securityTags)) return undefined;

  return readIfAllowed(reader, 'the security tags', { types: [] }, async () => {
    const tagsByVm = new Map<string, string[]>();
    const tags = await client.list('securityTags/values', { item: valueSchema });
    await Promise.all(
      tags.map(async ({ id: tag }) => {
        const filter = `tag==${tag.replace(/[\\,;()*]/g, '\\$&')}`;
        const keys = (await client.list('securityTags/entities', { filter })).flatMap(
          ({ id }) => urnIn('vm', id) ?? [],
        );
        for (const key of keys) append(tagsByVm, key, tag);
        snapshot.add(securityTag, { vm_ids: keys }, { key: tag.toLowerCase(), name: tag });
      }),
    );
    return (vm: string) => tagsByVm.get(vm) ?? [];
  });
}
