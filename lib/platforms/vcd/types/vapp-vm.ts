import type { ClaimContext, ResourceType } from '../../../drift/types.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { textAt } from '../../../json.ts';
import { instancesWith } from '../../../state/lookup.ts';
import type { ResourceInstance } from '../../../state/types.ts';
import { urnIn } from '../ids.ts';
import { inPlannedVdc, referenceIn } from '../locate.ts';
import { importPath } from './organization.ts';
import { locateVapp, vapp } from './vapp.ts';
import { claimVm, vm } from './vm.ts';

/** The `vcd_vapp` beside a VM knows its vApp's id, which holds when the vApp has been renamed or deleted. */
function vappBeside({ state, attributes }: ResourceInstance, context: ClaimContext): Attributes | undefined {
  const vdc = textAt(attributes, 'vdc');
  return instancesWith(context.instancesOf('vcd_vapp'), 'name', attributes.vapp_name).find(
    (instance) => instance.state === state && textAt(instance.attributes, 'vdc') === vdc,
  )?.attributes;
}

function locateParent(instance: ResourceInstance, context: ClaimContext): string {
  const { attributes } = instance;
  const known = context.estate.get(vm, urnIn('vm', attributes.id) ?? urnIn('vm', attributes.href) ?? '')?.parent;
  if (known) return known.key;
  const reference = vappBeside(instance, context) ?? {
    id: attributes.vapp_id,
    name: attributes.vapp_name,
    vdc: attributes.vdc,
  };
  return locateVapp(referenceIn(reference), context.estate);
}

export const vappVmResource: ResourceType = {
  names: ['vcd_vapp_vm'],
  object: vm,
  claim: (instance, context) =>
    claimVm(instance.attributes, { type: vapp.name, key: locateParent(instance, context) }, context),
  whereToFind: (place, estate) => ({
    type: vm,
    includes({ parent }) {
      const home = estate.get(vapp, parent?.key ?? '');
      return !!home && home.name === (place.vapp_name ?? home.name) && inPlannedVdc(vapp)(place, estate).includes(home);
    },
  }),
  importId({ name, parent }, estate) {
    const home = estate.get(vapp, parent?.key ?? '');
    return home?.builtIn ? undefined : importPath(estate, home?.form.vdc, home?.name, name);
  },
};
