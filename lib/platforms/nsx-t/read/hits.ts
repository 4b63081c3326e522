import { describeError } from '../../../errors.ts';
import type { Estate } from '../../../estate/estate.ts';
import { type LiveObject, refId } from '../../../estate/form.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { recordsAt } from '../../../json.ts';
import { compareText, listSome } from '../../../text.ts';
import type { NsxClient } from '../client.ts';
import { policyUrl } from '../paths.ts';
import { gatewayPolicy, securityPolicy } from '../types/policy.ts';
import { firewallRule } from '../types/rule.ts';

/** Reads how often each rule has matched, at one request for each policy that has rules. */
export async function readHits(client: NsxClient, estate: Estate, snapshot: Snapshot): Promise<void> {
  const failures: { name: string; error: unknown }[] = [];
  await Promise.all(
    [...estate.all(securityPolicy), ...estate.all(gatewayPolicy)].map((policy) =>
      readHitsOf(policy, client, estate, snapshot).catch((error) => failures.push({ name: policy.name, error })),
    ),
  );
  const [first] = failures.sort((a, b) => compareText(a.name, b.name));
  if (!first) return;
  const names = listSome(failures.map(({ name }) => name));
  snapshot.warnings.push(`Could not read the hit counts of ${names}: ${describeError(first.error)}`);
}

/** A rule has an entry for each gateway and site that enforces it. One with no entry has no count, which is not 0. */
async function readHitsOf(policy: LiveObject, client: NsxClient, estate: Estate, { hits }: Snapshot): Promise<void> {
  const rules = estate.children(firewallRule, policy);
  if (rules.length === 0) return;
  const byNumber = new Map(rules.map((rule) => [String(rule.form.rule_id), rule]));
  const statistics = await client.list(policyUrl(`${policy.key}/statistics`));
  for (const { rule: path, internal_rule_id, hit_count } of recordsAt(statistics, '*.statistics.results')) {
    const rule = estate.get(firewallRule, String(path)) ?? byNumber.get(String(internal_rule_id));
    if (rule && typeof hit_count === 'number') hits.set(refId(rule), (hits.get(refId(rule)) ?? 0) + hit_count);
  }
}
