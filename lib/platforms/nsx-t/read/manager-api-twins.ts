import type { ReadContext } from '../../../contract/platform.ts';
import type { Nodes } from './nodes.ts';

/**
 * One object can show in both of NSX's APIs. A Manager API resource, such as `nsxt_ns_group`, has no path, and knows it
 * by the id that the Policy API calls `unique_id`. Such an object is not unmanaged, nor are its rules.
 */
export function spareManagerApiTwins(nodes: Nodes, { instances, snapshot }: ReadContext): void {
  const ids = new Set<unknown>(
    instances.flatMap(({ mode, attributes: { id, path } }) => (mode === 'managed' && id && !path ? id : [])),
  );
  const twins = new Set(
    nodes.all.flatMap(({ path, raw }) => (path && (ids.has(raw.unique_id) || ids.has(raw.realization_id)) ? path : [])),
  );
  for (const object of twins.size > 0 ? snapshot.objects : []) {
    const isInlineRule = object.type === 'firewall-rule' && twins.has(object.parent?.key ?? '');
    if (twins.has(object.key) || isInlineRule) object.isManagedElsewhere = true;
  }
}
