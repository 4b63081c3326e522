import type { AssessmentContext, Claim, ResourceType } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { block, number, text } from '../../../estate/codecs.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { type Attributes, expectedForm } from '../../../estate/object-type.ts';
import { urnIn } from '../ids.ts';
import { inPlannedVdc, locatorOf, referenceIn } from '../locate.ts';
import { adapter } from './adapter.ts';
import { firstOf } from './fields.ts';
import { importPath } from './organization.ts';
import { assessLeftover, progressFields } from './progress.ts';
import { claimVm, vm } from './vm.ts';

/** Provider 1.0's default, so spelled. */
const DEFAULT_DESCRIPTION = 'terrafrom vapp';

/** Providers that made the name the id sent no description for a vApp without a template. */
function sentDescription({ id, description, template_name }: Attributes): unknown {
  return description !== DEFAULT_DESCRIPTION && (template_name || urnIn('vapp', id)) ? description : undefined;
}

export const vapp = defineAssessedType({
  name: 'vapp',
  noun: 'vApp',
  fields: {
    name: { as: text, api: firstOf('xml.@name', 'record.@name'), severity: 'low' },
    description: { as: text, api: 'xml.Description', state: sentDescription, severity: 'low' },
    lease: {
      as: block(
        { runtime_lease_in_sec: number, storage_lease_in_sec: number },
        { runtime_lease_in_sec: 'DeploymentLeaseInSeconds', storage_lease_in_sec: 'StorageLeaseInSeconds' },
      ),
      api: 'xml.LeaseSettingsSection',
      state: 'lease.0',
      compare: 'if-set',
    },
    vdc: { as: text, compare: 'never' },
    ...progressFields,
  },
  assess: (drift, context) => assessLeftover(drift, drift.live && unfinishedVms(drift.live, context)),
});

/** An apply composes a vApp from its template, then renames the VM, then connects it. */
function unfinishedVms(live: LiveObject, { estate }: AssessmentContext): string[] {
  const vms = estate.children(vm, live);
  if (vms.length === 0) return live.form.status === 'UNRESOLVED' ? ['it has no VMs'] : [];
  return vms
    .filter((child) => {
      const adapters = estate.children(adapter, child);
      return adapters.length > 0 && adapters.every(({ form }) => !form.name);
    })
    .map(({ name }) => `its VM ${name} is on no network`);
}

export const locateVapp = locatorOf(vapp, 'vapp');

export const vappResource: ResourceType = {
  names: ['vcd_vapp'],
  object: vapp,
  claim({ attributes }, context) {
    const { estate } = context;
    const reference = referenceIn(attributes);
    const { name } = reference;
    const own: Claim = { type: vapp, key: locateVapp(reference, estate), name, form: expectedForm(vapp, attributes) };
    if (!attributes.template_name || !estate.get(vapp, own.key)) return own;
    // Before provider 3.0, a vApp made from a template also owns one VM of the same name.
    const { cpus, memory, ip, network_name, storage_profile } = attributes;
    const machine = { name, cpus, memory, ip, network_name, storage_profile };
    return [own, claimVm(machine, { type: vapp.name, key: own.key }, context)];
  },
  whereToFind: inPlannedVdc(vapp),
  importId: ({ name, form }, estate) => importPath(estate, String(form.vdc), name),
};
