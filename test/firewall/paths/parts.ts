import { reach } from '../../../lib/firewall/reach.ts';
import { parseEnd, parseService } from '../../../lib/firewall/selectors.ts';
import { engineFor } from '../parts.ts';

const named = (part, id, rest) => ({ part, id, name: id, origin: { type: part, key: id }, ...rest });
const linkTo = (id) => (id === 'outside' || id === 'nothing' ? id : { gateway: id });

export const router = (id, uplink = 'outside') => named('gateway', id, { uplink: linkTo(uplink) });
export const network = (id, subnet, link, rest = {}) =>
  named('network', id, { addresses: [subnet], link: linkTo(link), ...rest });

/** `nat('web', 't0', 'dnat 198.51.100.10 10.0.1.11')`: the external address, then the internal one. */
export function nat(id, gateway, text, rest = {}) {
  const [action, external, internal] = text.split(' ').map((word) => (word === 'any' ? undefined : word));
  const sides = { external: external && [external], internal: internal && [internal] };
  return named('nat', id, { gateway, action, order: [1, 100], firewallSees: 'internal', ...sides, ...rest });
}

export const forwarding = (outside, inside) => ({
  services: { traffic: parseService(`tcp/${inside}`) },
  externalPorts: [[outside, outside]],
});

export const balancer = (id, gateway, address, service, pool, rest = {}) =>
  named('balancer', id, { gateway, addresses: [address], traffic: parseService(service), pools: [pool], ...rest });

export function selection(question) {
  const [from, to, service] = question.split(' ');
  return { from: parseEnd(from), to: parseEnd(to), service: parseService(service) };
}

export const ask = (model, question) => reach(engineFor(model), selection(question));
