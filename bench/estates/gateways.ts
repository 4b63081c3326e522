import { Blueprint } from '../../lib/demo/nsx-blueprint.ts';
import { addFirewall, addNatRule, addSegment, addTier0, addTier1 } from '../../lib/demo/nsx-routing.ts';
import { simulateNsx } from '../../lib/demo/nsx-simulator.ts';
import { times } from './nsx-t.ts';

const VMS = 10;

/**
 * Each tenant has 10 VMs and 20 rules. With gateways, it also has a tier-1 with a firewall, a segment, 9 DNAT rules
 * that the outside gets in by, and an SNAT rule.
 */
export function tenantsOf(tenants: number, hasGateways: boolean): Blueprint {
  const estate = new Blueprint();
  estate.denyByDefault();
  const services = times(VMS, (at) => estate.service(`s${at}`, `TCP/${8000 + at}`));
  const core = hasGateways ? addTier0(estate, 'core') : '';
  if (hasGateways)
    addFirewall(estate, core, [
      { name: 'in', services },
      { name: 'out', from: ['10.0.0.0/8', '100.65.0.0/16'] },
    ]);

  for (let index = 0; index < tenants; index++) {
    const name = `tenant${index}`;
    const [inside, outside] = [`10.${16 + (index >> 8)}.${index & 255}`, `198.${18 + (index >> 8)}.${index & 255}`];
    times(VMS, (at) => estate.vm(`${name}-vm${at}`, `${inside}.${10 + at}`, `tenant|${name}`, `role|r${at}`));
    const whole = estate.tagGroup(name, `tenant|${name}`);
    const roles = times(VMS, (at) => estate.tagGroup(`${name}-r${at}`, `tenant|${name}`, `role|r${at}`));
    const rules = roles.flatMap((role, at) => [
      { name: `${name}-public${at}`, to: [role], services: [services[at]] },
      { name: `${name}-peer${at}`, from: [role], to: [roles[(at + 1) % VMS]], services: [services[at]] },
    ]);
    estate.policy({ name, category: 'Application', sequence: index * 10, scope: [whole], rules });
    if (!hasGateways) continue;

    const gateway = addTier1(estate, name, core);
    addSegment(estate, name, gateway, `${inside}.1/24`);
    addFirewall(estate, gateway, [
      { name: 'in', to: [whole], services },
      { name: 'out', from: [whole] },
    ]);
    const firewallMatch = 'MATCH_INTERNAL_ADDRESS';
    addNatRule(estate, gateway, {
      name: `${name}-out`,
      action: 'SNAT',
      external: `100.65.${index >> 8}.${index & 255}`,
      internal: `${inside}.0/24`,
      firewallMatch,
    });
    times(VMS - 1, (at) =>
      addNatRule(estate, gateway, {
        name: `${name}-in${at}`,
        action: 'DNAT',
        external: `${outside}.${10 + at}`,
        internal: `${inside}.${10 + at}`,
        service: services[at],
        firewallMatch,
      }),
    );
  }
  return estate;
}

export function generate(tenants: number, hasGateways: boolean) {
  const estate = tenantsOf(tenants, hasGateways);
  const { manager } = estate;
  return { states: estate.states(), simulator: simulateNsx(manager).simulator, credentials: manager.credentials };
}
