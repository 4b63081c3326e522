import type { LiveObject } from '../../../estate/form.ts';
import type { Entity } from '../client.ts';
import { inPath } from '../ids.ts';
import { natRule } from '../types/nat-rule.ts';
import { ruleKey } from '../types/rule.ts';
import { unreadNatKey } from '../types/unmodelled.ts';
import { notice, type Reader, readIfOffered } from './reader.ts';

/** A NAT rule can pass the edge's firewall by, so where they cannot all be read, its verdicts are "may". */
export async function readNatRules(reader: Reader, edge: LiveObject, isManaged: boolean): Promise<Entity[]> {
  const parent = { type: edge.type, key: edge.key };
  const read = [
    `the NAT rules of edge gateway ${edge.name}`,
    { types: [natRule], parent },
    () => reader.client.list(`edgeGateways/${inPath(edge.key)}/nat/rules`),
  ] as const;
  const rules = await (isManaged ? reader.snapshot.attempt(...read) : readIfOffered(reader, ...read));
  const added = rules?.map((item) => {
    const identity = { key: ruleKey(edge.key, item.id), id: item.id, name: item.name || item.id, parent };
    const raw = { ...item, rule_type: item.type || item.ruleType || 'not given' };
    return reader.snapshot.add(natRule, raw, { ...identity, builtIn: item.systemRule === true });
  });
  if (!added?.every(Boolean)) {
    const name = `a NAT rule of edge gateway ${edge.name} that could not be read`;
    notice(reader, unreadNatKey(edge.key), name, { firewall: edge.key });
  }
  return rules ?? [];
}
