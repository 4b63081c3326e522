import type { ClaimContext } from '../../../drift/types.ts';
import { isUnset } from '../../../json.ts';
import type { ResourceInstance } from '../../../state/types.ts';

/** Whether each state was written by provider 2.14.0 or later, where its other resources tell. */
const verdicts = new WeakMap<ClaimContext, Map<string, boolean>>();

/**
 * What the `failback` of a standard switch or port group stood for, or nothing if that cannot be told. From 2.14.0 the
 * provider records the opposite of the setting, and since it can only turn the setting on, it leaves `false`.
 */
export function recordedFailback({ state, attributes }: ResourceInstance, context: ClaimContext): unknown {
  const { failback, allow_promiscuous } = attributes;
  // Those versions write no flat state, and leave no security setting to be inherited.
  if (typeof failback !== 'boolean' || isUnset(allow_promiscuous)) return failback;
  const byState = verdicts.get(context) ?? findVerdicts(context);
  verdicts.set(context, byState);
  if (!byState.has(state)) return failback || undefined;
  return byState.get(state) ? !failback : failback;
}

/** State does not name the provider's version, but it holds every attribute that the version has. */
function findVerdicts({ instancesOf, dataSourcesOf }: ClaimContext): Map<string, boolean> {
  const [vms, clusters] = [instancesOf('vsphere_virtual_machine'), instancesOf('vsphere_compute_cluster')];
  const networks = dataSourcesOf('vsphere_network');
  const where = (instances: readonly ResourceInstance[], attribute: string, isHeld: boolean): [string, boolean][] =>
    instances.filter(({ attributes }) => attribute in attributes === isHeld).map(({ state }) => [state, isHeld]);
  // The first three came by 2.14.0, and the others no earlier.
  return new Map([
    ...where(vms, 'nvme_controller_count', false),
    ...where(clusters, 'vsan_esa_enabled', false),
    ...where(networks, 'vpc_id', false),
    ...where(networks, 'vpc_id', true),
    ...where([...vms, ...clusters], 'evc_mode', true),
  ]);
}
