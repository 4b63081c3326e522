import { refId } from '../../estate/form.ts';
import { digestOf } from '../../findings/identity.ts';
import type { JudgeContext } from '../context.ts';
import type { HitRecord } from './memory.ts';

/**
 * Each rule's count, and since when it has stood still. NSX keeps no time of the last hit or reset, so a count that
 * fell is a reset. Inserting an inline rule moves content between ids, so a rule that reads otherwise starts afresh.
 */
export function recallHits(before: readonly HitRecord[], context: JudgeContext, now: Date): Map<string, HitRecord> {
  const { firewall, hits, estate } = context;
  const known = new Map(before.map((record) => [refId(record.ref), record]));
  if (!firewall) return known;
  const records = new Map<string, HitRecord>();
  const at = now.toISOString();
  for (const rule of hits.size + known.size > 0 ? firewall.engine.partsOf('rule') : []) {
    if (!rule.origin || !estate.at(rule.origin)) continue;
    const id = refId(rule.origin);
    const [count, earlier] = [hits.get(id), known.get(id)];
    if (count === undefined) {
      if (earlier) records.set(id, earlier);
      continue;
    }
    const digest = digestOf([
      rule.action,
      rule.enabled,
      rule.sources,
      rule.destinations,
      rule.services,
      rule.appliesTo,
    ]);
    const isSameRule = earlier?.digest === digest;
    const lastHitBy = isSameRule ? (count > earlier.count ? at : earlier.lastHitBy) : undefined;
    const since = isSameRule && count === earlier.count ? earlier.since : at;
    records.set(id, { ref: rule.origin, digest, count, since, lastHitBy });
  }
  return records;
}
