import { translator } from '../../../difference/translator.ts';
import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { EndpointList, Exclusion } from '../../../firewall/model.ts';
import { isProject, spaceOf } from '../paths.ts';
import { clusterFirewall, failedHost, firewallSwitch, unattachedVms } from '../types/enforcement.ts';
import { exclusion } from '../types/exclusion.ts';
import { group } from '../types/group.ts';
import { DISTRIBUTED_FIREWALL } from '../types/settings.ts';
import { isAppliance, virtualMachine } from '../types/virtual-machine.ts';
import { keysOf, vmsIn } from './groups.ts';

// Every way in which a workload goes without the distributed firewall.

const vmsByHost = indexOn(virtualMachine, ({ form }) => [form.host]);

const EVERY_ADDRESS = ['0.0.0.0/0', '::/0'];

type Details = EndpointList & Pick<Exclusion, 'builtIn' | 'bound' | 'wording'>;

function bypass({ key: id, name }: Pick<LiveObject, 'key' | 'name'>, details: Details): Exclusion {
  return { part: 'exclusion', id, name, firewall: DISTRIBUTED_FIREWALL, ...details };
}

export function vmsOn(hosts: readonly string[], estate: Estate): LiveObject[] {
  return hosts.flatMap((host) => estate.find(vmsByHost, host));
}

export const bypassTranslators = [
  // A member that the manager does not show is one of its own, and holds only its appliances.
  translator(exclusion, (member, estate) => {
    const { key, name, form } = member;
    if (!estate.get(group, key)) return [];
    const whole = bypass(member, { groups: [key], builtIn: form.is_system });
    const ordinary = form.is_system
      ? vmsIn(key, estate).filter((id) => estate.get(virtualMachine, id)?.form.type === 'REGULAR')
      : [];
    if (ordinary.length === 0) return whole;
    const wording = {
      state: `excluded from the firewall, like NSX's own appliances, by ${name}`,
      fix: `Take off each VM the tag that puts it in ${name}. That group is for NSX's own appliances.`,
    };
    return [whole, bypass({ key: `${key}#ordinary`, name }, { workloads: ordinary, wording })];
  }),

  translator(virtualMachine, (vm) => {
    if (!isAppliance(vm) && !vm.form.is_exempt) return [];
    if (vm.form.type !== 'REGULAR') return bypass(vm, { workloads: [vm.key], builtIn: true });
    const wording = {
      state: "excluded from the firewall, like NSX's own appliances",
      fix: 'NSX lists this VM among its system exclusions. Take off the tag that marks it as an appliance, or waive this finding if it is one.',
    };
    return bypass(vm, { workloads: [vm.key], wording });
  }),

  // NSX can also filter a plain port group, and whether its interfaces then name a port is not documented.
  translator(unattachedVms, (loose) =>
    bypass(loose, {
      workloads: loose.form.vms,
      addresses: loose.form.addresses,
      bound: 'at-most',
      wording: {
        state: 'on a network that NSX does not filter',
        fix: 'Move each interface that is on no NSX port to an NSX segment, or activate NSX on its port group. Waive this finding for VMs that must stay outside NSX.',
      },
    }),
  ),

  translator(clusterFirewall, (cluster, estate) => {
    const { dfw_enabled, hosts } = cluster.form;
    if (dfw_enabled) return [];
    return bypass(cluster, {
      ...(hosts ? { workloads: keysOf(vmsOn(hosts, estate)) } : { addresses: EVERY_ADDRESS, bound: 'at-most' }),
      wording: switchedOff(`cluster ${cluster.name}`, Boolean(hosts)),
    });
  }),

  // What these switches govern is not documented, so what they may switch off is not denied.
  translator(firewallSwitch, (found) => {
    if (found.form.enable_firewall) return [];
    const space = spaceOf(found.key);
    const reached = isProject(space) ? { groups: [space] } : { addresses: EVERY_ADDRESS };
    return bypass(found, { ...reached, bound: 'at-most', wording: switchedOff(found.name, false) });
  }),

  // The check `policy-not-enforced` reports the host.
  translator(failedHost, (host, estate) =>
    bypass(host, { workloads: keysOf(vmsOn(host.form.hosts, estate)), bound: 'at-most', builtIn: true }),
  ),
];

function switchedOff(place: string, isSure: boolean): Exclusion['wording'] {
  return {
    state: `${isSure ? '' : 'possibly '}unfiltered: the firewall of ${place} is off`,
    fix: `Switch on the distributed firewall of ${place}. Check first that its rules allow what is in use: they have not been enforced.`,
  };
}
