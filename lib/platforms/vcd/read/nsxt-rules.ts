import * as z from 'zod';
import { ifThere } from '../../../http/failure.ts';
import { type Entity, entitySchema, type VcdClient } from '../client.ts';
import { inPath } from '../ids.ts';
import { SINCE } from '../versions.ts';
import { edgeRulesPath } from './lists.ts';
import type { Reader } from './reader.ts';

export interface Contents {
  enabled: boolean;
  /** In order, each with its `section`. */
  rules: Entity[];
}

const rulesSchema = z.array(entitySchema).nullish();
const edgeRulesSchema = z
  .object({ systemRules: rulesSchema, userDefinedRules: rulesSchema, defaultRules: rulesSchema })
  .refine((lists) => Object.values(lists).some((list) => list !== undefined));

function inSection(section: string, rules: Entity[] | null | undefined): Entity[] {
  return (rules ?? []).map((item) => ({ ...item, section }));
}

/**
 * From 10.5 on, a person can type addresses and ports straight into a rule. The 1.0.0 path may leave those out, so that
 * the rule looks like any to any. Where the 2.0.0 path cannot be had, such rules are marked.
 */
export async function readEdgeRules({ client, snapshot }: Reader, key: string, name: string): Promise<Contents> {
  const path = edgeRulesPath(key);
  const second = { since: SINCE.secondRulesPath, root: '2.0.0', isGuess: client.hidesVersions } as const;
  // A server answers 406 or 400 to a version that it lacks.
  const whole =
    client.offers(SINCE.secondRulesPath) || client.hidesVersions
      ? await ifThere(client.json(path, edgeRulesSchema, second), client.hidesVersions ? [400, 404, 406] : [404])
      : undefined;
  const lists = whole ?? (await client.json(path, edgeRulesSchema, { since: SINCE.typedInEnds }));
  const mayHide = !whole && (client.offers(SINCE.typedInEnds) || client.hidesVersions);
  const own = inSection('user', lists.userDefinedRules).map((item) => ({
    ...item,
    ends_hidden: mayHide && !('sourceFirewallIpAddresses' in item),
  }));
  if (own.some(({ ends_hidden }) => ends_hidden)) {
    snapshot.warnings.push(
      `Edge gateway ${name} does not show the addresses and ports that were typed into its rules, so a rule that names no group or profile only "may" match. That needs /cloudapi/2.0.0, from Cloud Director 10.5.1.`,
    );
  }
  const rules = [...inSection('system', lists.systemRules), ...own, ...inSection('default', lists.defaultRules)];
  return { enabled: true, rules };
}

const policiesSchema = z.object({
  enabled: z.boolean(),
  defaultPolicy: z.object({ enabled: z.boolean().nullish() }).nullish(),
});

/** Nothing for a firewall that is off, unless a state wants it on. */
export async function readDistributedRules(
  client: VcdClient,
  key: string,
  isWanted: boolean,
): Promise<Contents | undefined> {
  const path = `vdcGroups/${inPath(key)}/dfwPolicies`;
  const { enabled, defaultPolicy } = await client.json(path, policiesSchema);
  if (!enabled && !isWanted) return undefined;
  const reading = client.list(`${path}/default/rules`, { since: SINCE.typedInEnds });
  // Switching the firewall off deletes its policy.
  const rules = await (enabled ? reading : ifThere(reading, [400, 403, 404]));
  return { enabled: enabled && defaultPolicy?.enabled === true, rules: inSection('user', rules) };
}
