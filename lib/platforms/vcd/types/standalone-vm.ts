import type { ResourceType } from '../../../drift/types.ts';
import { indexOn } from '../../../estate/estate.ts';
import { urnIn } from '../ids.ts';
import { inPlannedVdc } from '../locate.ts';
import { importPath } from './organization.ts';
import { vapp } from './vapp.ts';
import { claimVm, vm } from './vm.ts';

const byName = indexOn(vm, ({ name }) => [name]);

/** Cloud Director wraps such a VM in a hidden vApp, which comes and goes with it. */
export const standaloneVmResource: ResourceType = {
  names: ['vcd_vm'],
  object: vm,
  claim({ attributes }, context) {
    const live = context.estate.get(vm, urnIn('vm', attributes.id) ?? '');
    const parent = live?.parent ?? { type: vapp.name, key: urnIn('vapp', attributes.vapp_id) ?? '' };
    return { ...claimVm(attributes, parent, context), parent: parent.key ? parent : undefined };
  },
  whereToFind: (place, estate) => ({
    type: vm,
    includes({ parent }) {
      const home = estate.get(vapp, parent?.key ?? '');
      return !!home?.builtIn && inPlannedVdc(vapp)(place, estate).includes({ ...home, builtIn: false });
    },
  }),
  importId({ key, name, parent }, estate) {
    const home = estate.get(vapp, parent?.key ?? '');
    const isNameEnough = estate.find(byName, name).length === 1 && !name.includes('.');
    return home?.builtIn ? importPath(estate, home.form.vdc, isNameEnough ? name : key) : undefined;
  },
};
