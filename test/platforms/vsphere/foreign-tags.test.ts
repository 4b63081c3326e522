import { expect, it } from 'vitest';
import { checkAfter, lines } from './support.ts';

function backedUp(estate) {
  estate.categories.push({ ...estate.categories[0], id: 'category-backup', name: 'Backup' });
  estate.tags.push({ id: 'tag-daily', name: 'daily', category_id: 'category-backup', $on: ['vm-51'] });
  estate.tags[0].$on.push('dvs-20');
}

it('leaves the tags of a category to another system, and no others', async () => {
  const FABRIC = 'changed distributed_virtual_switch.fabric tags';
  expect(lines((await checkAfter(backedUp)).drift)).toEqual([FABRIC, 'changed virtual_machine.web1 tags']);
  const { drift, problems } = await checkAfter(backedUp, { target: { managedElsewhere: { tagScopes: ['backup'] } } });
  expect([lines(drift), problems]).toEqual([[FABRIC], []]);
});
