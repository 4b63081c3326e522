import { translator } from '../../../difference/translator.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Firewall } from '../../../firewall/model.ts';
import { recordsAt } from '../../../json.ts';
import { idOf, parentOf } from '../paths.ts';
import { tier0Gateway, tier1Gateway } from '../types/gateway.ts';
import { natRule } from '../types/nat-rule.ts';

/**
 * A tier-1 gateway without an edge cluster hosts no firewall, though it still has a default rule and says that its
 * firewall is on. NSX takes NAT rules only on one that has a cluster, so they settle it where no locale service shows.
 */
function hostsFirewall(gateway: LiveObject, estate: Estate): boolean {
  if (gateway.type !== tier1Gateway.name || gateway.form.edge_cluster_path) return true;
  const locales = recordsAt(gateway.form, 'locale_service');
  return locales.length > 0
    ? locales.some((each) => each.edge_cluster_path)
    : estate.children(natRule, gateway).length > 0;
}

function firewallOf(gateway: LiveObject, estate: Estate): Firewall | [] {
  if (!hostsFirewall(gateway, estate)) return [];
  const { key: id, name, form } = gateway;
  return { part: 'firewall', kind: 'gateway', id, name, enabled: form.enable_firewall === true };
}

export const gatewayTranslators = [translator(tier0Gateway, firewallOf), translator(tier1Gateway, firewallOf)];

/** The gateways that a rule's scope names. Each has a condition if the rule may cover only part of its traffic. */
export function gatewaysIn(scope: readonly string[], estate: Estate): Map<string, string | undefined> {
  const whole = new Map<string, undefined>();
  const partly = new Map<string, string>();
  const all = (): string[] => [...estate.all(tier0Gateway), ...estate.all(tier1Gateway)].map(({ key }) => key);
  for (const path of scope) {
    const holder = parentOf(path)?.key;
    if (path === 'ANY') for (const gateway of all()) whole.set(gateway, undefined);
    else if (/\/tier-[01]s\/[^/]+$/.test(path)) whole.set(path, undefined);
    else for (const gateway of holder ? [holder] : all()) partly.set(gateway, `interface ${idOf(path)}`);
  }
  return new Map([...partly, ...whole]);
}
