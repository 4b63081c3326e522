import { posix } from 'node:path';
import { requiredText, withoutFields } from '../../../contract/claims.ts';
import type { Assessment, AssessmentContext, Drift } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { text } from '../../../estate/codecs.ts';
import { indexOn } from '../../../estate/estate.ts';
import { textOf } from '../api/soap.ts';
import { assessPlanStopper, DATACENTER_TRAP } from '../assess.ts';
import { claimOn, inventoryPathOf, isRecordedParent, type VsphereResourceType } from '../claims.ts';
import { addEntity, type EntityKind } from '../entity.ts';
import { datacenterField, decodeName, entityFields, folderPath, trimPath } from '../fields.ts';

/** The folders that vCenter makes for itself, with all below them. */
const OWN_FOLDERS = /^(?:vCLS|Discovered virtual machine|ESX Agents|Namespaces)(?:\/|$)/;

const folder = defineAssessedType({
  name: 'folder',
  fields: {
    ...entityFields,
    name: { ...entityFields.name, compare: 'never' },
    path: { as: folderPath },
    type: { as: text, compare: 'if-set' },
    datacenter_id: datacenterField,
  },
  assess,
});

export const folderKind: EntityKind = {
  types: ['Folder'],
  properties: ['childEntity'],
  objects: [folder],
  add(entity, reading) {
    const place = reading.inventory.placeOf(entity);
    addEntity(folder, entity, reading, {
      facts: { path: place?.folders, type: place && (place.section ?? 'datacenter') },
      builtIn: !place?.folders || OWN_FOLDERS.test(place.folders),
    });
  },
};

/** Before provider 0.4.0, the id is `datacenter/path`, where the datacenter may be left out, and all are VM folders. */
function isOldId(id: unknown): boolean {
  return textOf(id).includes('/');
}

const byOldId = indexOn(folder, ({ form: { type, path, inventory_path } }) =>
  type === 'vm' ? [`/${path}`, `${posix.basename(inventory_path.slice(0, -`/vm/${path}`.length))}/${path}`] : [],
);

export const folderResource: VsphereResourceType = {
  names: ['vsphere_folder'],
  object: folder,
  entityOf: ({ id }) => (isOldId(id) ? undefined : { type: 'Folder', id: textOf(id) }),
  claim({ attributes }, context) {
    const id = requiredText(attributes, 'id');
    const path = trimPath(attributes.path);
    const oldId = `${posix.basename(textOf(attributes.datacenter) || (id.split('/')[0] ?? ''))}/${path}`;
    const live = isOldId(id) ? context.estate.find(byOldId, oldId)[0] : context.estate.get(folder, id);
    const claim = { ...claimOn(folder, attributes, context, live?.key), name: decodeName(posix.basename(path)) };
    const hasStayed = live?.name === claim.name && isRecordedParent(live, posix.dirname(path), context);
    return hasStayed ? withoutFields(claim, 'path') : claim;
  },
  creationTrap: DATACENTER_TRAP,
  importId: inventoryPathOf,
};

function assess(drift: Drift, context: AssessmentContext): Assessment {
  const general = assessPlanStopper(drift, context);
  const [change, another] = drift.changes;
  if (change?.field !== 'path' || another) return general;
  const [before, now] = [textOf(change.expected), textOf(change.actual)];
  return posix.dirname(before) === posix.dirname(now)
    ? { ...general, title: `Folder ${decodeName(before)} was renamed to ${drift.live?.name}`, severity: 'low' }
    : { ...general, title: `Folder ${decodeName(before)} was moved to ${decodeName(now)}` };
}
