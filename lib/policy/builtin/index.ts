import type { Check } from '../../contract/check.ts';
import { ambiguousOrder } from './ambiguous-order.ts';
import { deadRule } from './dead-rule.ts';
import { denyByDefault } from './deny-by-default.ts';
import { emptyPolicy } from './empty-policy.ts';
import { firewallBypass } from './firewall-bypass.ts';
import { shadowedRule } from './shadowed-rule.ts';

/** The checks that run on every platform that has a firewall. */
export const FIREWALL_CHECKS: readonly Check[] = [
  denyByDefault,
  firewallBypass,
  emptyPolicy,
  shadowedRule,
  deadRule,
  ambiguousOrder,
];
