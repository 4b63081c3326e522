import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Rule } from '../../../firewall/model.ts';
import { idOf } from '../paths.ts';
import { service } from '../types/service.ts';

const PLUMBING_SERVICE =
  /^\/(?:global-)?infra\/services\/(?:DHCP(?:v6)?[-_ ]|IPv6-ICMP_(?:Neighbor|Router|Multicast|Version))/;

/** One of NSX's own services for DHCP or neighbour discovery. Anyone can make another with such a name. */
export function isPlumbingService(path: string, estate: Estate): boolean {
  return PLUMBING_SERVICE.test(path) && estate.get(service, path)?.builtIn !== false;
}

/** A built-in rule that someone widened is plumbing no longer. */
export function isPlumbing(services: Rule['services'], estate: Estate): boolean {
  return (
    services !== 'any' && !services.traffic && !!services.services?.every((path) => isPlumbingService(path, estate))
  );
}

/** Whether a rule that NSX installed is, by its id or name, the one for DHCP or neighbour discovery. */
export function isPlumbingRule({ key, name }: LiveObject): boolean {
  return /default.?rule.?(?:DHCP|NDP)|(?:DHCP|NDP).?default.?rule/i.test(`${idOf(key)} ${name}`);
}
