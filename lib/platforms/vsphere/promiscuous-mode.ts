import type { Check, CheckContext, Violation } from '../../contract/check.ts';
import type { LiveObject } from '../../estate/form.ts';
import { nounOf, type ObjectType } from '../../estate/object-type.ts';
import { asList } from '../../json.ts';
import { capitalize } from '../../text.ts';
import { distributedPortGroup } from './types/distributed-port-group.ts';
import { distributedSwitch } from './types/distributed-switch.ts';
import { hostPortGroup } from './types/host-port-group.ts';
import { hostSwitch } from './types/host-switch.ts';

const SWITCHES: readonly ObjectType[] = [distributedSwitch, hostSwitch];

export const promiscuousMode: Check = {
  id: 'promiscuous-mode',
  summary: 'A vSphere switch or port group allows promiscuous mode, by its own setting or by inheritance.',
  *run(context) {
    for (const type of [...SWITCHES, distributedPortGroup, hostPortGroup]) {
      for (const object of context.estate.all(type)) {
        // No VM can join an uplink port group, and the finding on its switch covers what it inherits.
        const isCovered = object.form.uplink && inherits(object);
        if (object.form.effective_promiscuous && !isCovered) yield violation(type, object, context);
      }
    }
  },
};

function inherits({ form }: LiveObject): boolean {
  return asList(form.inherited).includes('allow_promiscuous');
}

function violation(type: ObjectType, object: LiveObject, { estate, ownersOf }: CheckContext): Violation {
  const { form, parent } = object;
  const switchRef = form.virtual_switch_key ? { type: hostSwitch.name, key: `${form.virtual_switch_key}` } : parent;
  const source = inherits(object) && switchRef ? estate.at(switchRef) : undefined;
  const culprit = source ?? object;
  const owner = ownersOf(culprit)[0];
  const reach = SWITCHES.includes(type) ? 'A VM on any port group that inherits this' : 'A VM on it';
  return {
    subject: object,
    involves: source && [source],
    severity: 'high',
    title: `${capitalize(nounOf(type))} ${object.name}${form.host_name ? ` on ${form.host_name}` : ''} allows promiscuous mode`,
    detail: `${source ? `It inherits the setting from switch ${source.name}. ` : ''}${reach} can read the traffic of the other VMs on its VLAN and host.`,
    fix: owner
      ? `Set allow_promiscuous = false on ${owner.address} and apply. If a VM needs it, allow it on a port group of its own and waive that finding.`
      : `Set promiscuous mode to Reject in the security policy of ${culprit.name}. If a VM needs it, allow it on a port group of its own and waive that finding.`,
    evidence: source ? 'inherited' : 'own',
  };
}
