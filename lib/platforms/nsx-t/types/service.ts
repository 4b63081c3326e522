import { defineObjectType } from '../../../estate/object-type.ts';
import { labels, pathResource } from './common.ts';
import { entryFields } from './service-entries.ts';

export const service = defineObjectType({ name: 'service', fields: { ...labels, ...entryFields } });

export const serviceResource = pathResource(['nsxt_policy_service'], service);
