import type { Planning } from '../../contract/planning.ts';
import type { Estate } from '../../estate/estate.ts';
import type { LiveObject, Value } from '../../estate/form.ts';
import { asList, isUnset, textAt } from '../../json.ts';
import { HOLES } from '../../state/plan-values.ts';
import { distributedPortGroup } from './types/distributed-port-group.ts';
import { hostPortGroup } from './types/host-port-group.ts';
import { hostSwitch, SWITCH_PREFIX } from './types/host-switch.ts';
import { SECURITY_SETTINGS } from './types/security-policy.ts';

const PREFIXES: Record<string, string> = {
  vsphere_host_virtual_switch: SWITCH_PREFIX,
  vsphere_host_port_group: 'tf-HostPortGroup',
};

/** Checks judge what a switch or port group allows once inheritance is worked out, so a plan must work that out too. */
export const planning: Planning = {
  identify: (type, after, id) => ({
    id: PREFIXES[type] ? `${PREFIXES[type]}:${after.host_system_id}:${after.name}` : id,
  }),

  settle(object, { after = {} }, estate) {
    if (!('effective_promiscuous' in object.form)) return object;
    const live = estate.at(object);
    const form: Record<string, Value> = { ...object.form };
    const unknown = [...(object.unknown ?? [])];
    if (object.type === hostPortGroup.name) {
      form.virtual_switch_key = `${SWITCH_PREFIX}:${object.key.split(':')[1]}:${textAt(after, 'virtual_switch_name')}`;
    }
    const source = switchOf({ ...object, form }, estate);
    const inherited = new Set(asList(form.inherited).map(String));
    for (const { attribute, effective } of SECURITY_SETTINGS) {
      const isOpen = after[attribute] === HOLES.unknown || after[attribute] === HOLES.withheld;
      const isAsItWas = live && form[attribute] === live.form[attribute] && source === switchOf(live, estate);
      if (isAsItWas && !isOpen) continue;
      const inherits = isUnset(after[attribute]) || after[attribute] === HOLES.chosen;
      inherited[inherits ? 'add' : 'delete'](attribute);
      // What is not known may allow, so the built-in check reports it, as a "may".
      form[effective] = isOpen || (inherits ? source?.form[effective] : form[attribute]) === true;
      if (isOpen) unknown.push(effective);
    }
    if (source) form.inherited = [...inherited].sort();
    if ('trunk' in form) form.trunk = form.vlan_id === 4095 || asList(form.vlan_range).length > 0;
    return { ...object, form, unknown };
  },

  follows(before, after, estate) {
    if (!before || !after) return [];
    const changed = SECURITY_SETTINGS.filter(({ effective }) => before.form[effective] !== after.form[effective]);
    const groups = changed.length > 0 ? [...estate.all(distributedPortGroup), ...estate.all(hostPortGroup)] : [];
    return groups
      .filter((group) => switchOf(group, estate) === before)
      .map((group) => {
        const passed = changed.filter(({ attribute }) => group.form.inherited.includes(attribute));
        const effects = Object.fromEntries(passed.map(({ effective }) => [effective, after.form[effective] ?? false]));
        return { ref: group, object: { ...group, form: { ...group.form, ...effects } } };
      });
  },
  alsoReads: ['host_system_id'],
};

function switchOf({ type, form, parent }: LiveObject, estate: Estate): LiveObject | undefined {
  if (type === hostPortGroup.name) return estate.get(hostSwitch, `${form.virtual_switch_key}`);
  return type === distributedPortGroup.name && parent ? estate.at(parent) : undefined;
}
