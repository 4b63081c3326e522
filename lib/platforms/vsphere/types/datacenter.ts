import { unique } from '../../../collections.ts';
import type { Assessment, AssessmentContext, ClaimContext, Drift } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { DriftwallError } from '../../../errors.ts';
import { text } from '../../../estate/codecs.ts';
import { indexOn } from '../../../estate/estate.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { codeParagraph, shellWord } from '../../../findings/quote.ts';
import type { ResourceInstance } from '../../../state/types.ts';
import { listSome } from '../../../text.ts';
import { textOf } from '../api/soap.ts';
import { assessEntity } from '../assess.ts';
import { claimOn, entityIn, inventoryPathOf, type VsphereResourceType } from '../claims.ts';
import { addEntity, type EntityKind } from '../entity.ts';
import { decodeName, entityFields, folderField, trimPath } from '../fields.ts';
import { SECTIONS } from '../inventory.ts';

/** The resources whose `datacenter_id` can show that a datacenter outlived its name. */
const WITNESSES = [
  'vsphere_compute_cluster',
  'vsphere_folder',
  'vsphere_distributed_virtual_switch',
  'vsphere_datastore_cluster',
];

const datacenter = defineAssessedType({
  name: 'datacenter',
  fields: {
    ...entityFields,
    // The provider finds a datacenter by its name, so this is more than a label.
    name: { ...entityFields.name, severity: 'medium' },
    folder: folderField,
    moid: { as: text, compare: 'if-set' },
  },
  assess,
});

export const datacenterKind: EntityKind = {
  types: ['Datacenter'],
  properties: SECTIONS.map((section) => `${section}Folder`),
  objects: [datacenter],
  add: (entity, reading) => addEntity(datacenter, entity, reading, { facts: { moid: entity.id } }),
};

export const datacenterResource: VsphereResourceType = {
  names: ['vsphere_datacenter'],
  object: datacenter,
  entityOf: entityIn('Datacenter', 'moid'),
  claim(instance, context) {
    const { attributes } = instance;
    const key = locate(attributes, context) ?? (textOf(attributes.moid) || renamed(instance, context));
    return claimOn(datacenter, attributes, context, key);
  },
  importId: inventoryPathOf,
};

const byPath = indexOn(datacenter, ({ form }) => [`${form.folder}/${form.name}`]);

function locate({ moid, folder, id }: Attributes, { estate }: ClaimContext): string | undefined {
  const path = `${trimPath(folder)}/${decodeName(textOf(id))}`;
  return (estate.get(datacenter, textOf(moid)) ?? estate.find(byPath, path)[0])?.key;
}

/**
 * Before provider 1.7.0, state holds only the name. If the state's other resources sit in a datacenter that no resource
 * or data source accounts for, that is this one under another name.
 */
function renamed({ state }: ResourceInstance, context: ClaimContext): string | undefined {
  const inState = (instances: readonly ResourceInstance[]): Attributes[] =>
    instances.filter((each) => each.state === state).map(({ attributes }) => attributes);
  const known = new Set([
    ...context.instancesOf('vsphere_datacenter').map(({ attributes }) => locate(attributes, context)),
    ...inState(context.dataSourcesOf('vsphere_datacenter')).map(({ id }) => id),
  ]);
  const used = WITNESSES.flatMap((type) => inState(context.instancesOf(type))).map((each) =>
    textOf(each.datacenter_id),
  );
  const candidates = unique(used).flatMap((key) => (known.has(key) ? [] : (context.estate.get(datacenter, key) ?? [])));
  const lost = inState(context.instancesOf('vsphere_datacenter')).filter(
    (each) => !each.moid && !locate(each, context),
  );
  if (candidates.length === 0 || (candidates.length === 1 && lost.length === 1)) return candidates[0]?.key;
  throw new DriftwallError(
    `no datacenter has its name, and its state has no moid to tell whether it was deleted or is now ${listSome(candidates.map(({ name }) => name))}. Import it again with a provider of version 1.7.0 or later.`,
  );
}

function assess(drift: Drift, context: AssessmentContext): Assessment {
  const { kind, live, expected, instance, changes } = drift;
  if (kind === 'missing') {
    const moid = textOf(instance?.attributes.moid);
    return {
      detail: moid
        ? `It was deleted, not renamed: vCenter no longer has its managed object id, ${moid}.`
        : 'No datacenter has its name, and nothing else in its state points to one. Its state has no moid, so a rename cannot be ruled out.',
    };
  }
  const fields = changes.map(({ field }) => field);
  if (fields.includes('moid')) {
    return {
      title: `Datacenter ${live?.name} was replaced`,
      detail: 'It was deleted, and another was made with its name. What it held may be gone.',
    };
  }
  if (!live || !instance || !(fields.includes('name') || fields.includes('folder')))
    return assessEntity(drift, context);
  const [address, isRenamed] = [shellWord(instance.address), fields.includes('name')];
  return {
    title: isRenamed ? `Datacenter ${expected?.form.name} was renamed to ${live.name}` : undefined,
    detail: `It was ${isRenamed ? 'renamed' : 'moved'}, not deleted: ${live.id} still exists. The provider looks for it by name, so a refresh drops it from state, and the plan then proposes to replace what is inside it.`,
    fix: [
      'Do not apply. Either put it back in vCenter, or change the configuration to match and import it again:',
      codeParagraph(
        `terraform state rm ${address}`,
        `terraform import ${address} ${shellWord(inventoryPathOf(live) ?? '')}`,
      ),
    ].join('\n\n'),
  };
}
