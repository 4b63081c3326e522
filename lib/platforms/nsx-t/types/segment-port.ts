import { text } from '../../../estate/codecs.ts';
import { indexOn } from '../../../estate/estate.ts';
import { defineObjectType } from '../../../estate/object-type.ts';
import { tags } from './common.ts';

export const segmentPort = defineObjectType({
  name: 'segment-port',
  noun: 'port',
  inventory: true,
  fields: {
    tag: tags,
    attachment: { as: text, api: 'attachment.id', compare: 'never' },
  },
});

export const portsByAttachment = indexOn(segmentPort, ({ form }) => (form.attachment ? [form.attachment] : []));
