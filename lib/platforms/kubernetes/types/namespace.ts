import { defineObjectType, type FormOfTable } from '../../../estate/object-type.ts';
import { metadataFields } from './metadata.ts';

export type NamespaceForm = FormOfTable<typeof metadataFields>;

export const namespace = defineObjectType({ name: 'namespace', fields: metadataFields });
