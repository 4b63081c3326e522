import type { Pack, PackControl } from './pack.ts';

const DENIES = ['deny-by-default', 'firewall-bypass'];
const on = ['distributed-firewall'];

function forGateways(tier: 0 | 1, vulnerabilities: readonly [string, string, string]): PackControl[] {
  const controls = [
    { number: '000004', title: 'log every rule', checks: ['unlogged-rule'] },
    { number: '000015', title: 'limit floods', checks: ['no-flood-protection'] },
    { number: '000016', title: 'deny by default', checks: [...DENIES, 'gateway-firewall-off'] },
  ];
  return controls.map(({ number, title, checks }, index) => ({
    id: `NT${tier}F-4X-${number}`,
    also: vulnerabilities.slice(index, index + 1),
    title: `Tier-${tier} gateways ${title}`,
    checks,
    on: [`tier${tier}-gateway`],
  }));
}

export const nsxStig: Pack = {
  title: 'The firewall controls of the VMware NSX 4.x STIG (V1R2), with their NSX-T 3.x ids',
  kinds: ['nsx-t'],
  controls: [
    {
      id: 'NDFW-4X-000004',
      also: ['V-265612', 'TDFW-3X-000005'],
      title: 'The distributed firewall logs every rule',
      checks: ['unlogged-rule'],
      on,
    },
    {
      id: 'NDFW-4X-000015',
      also: ['V-265618', 'TDFW-3X-000019', 'TDFW-3X-000028'],
      title: 'A flood protection profile covers every workload',
      reason: 'Not readable: driftwall does not read which groups a flood protection profile is bound to.',
    },
    {
      id: 'NDFW-4X-000016',
      also: ['V-265619', 'TDFW-3X-000021'],
      title: 'The distributed firewall denies by default',
      checks: [...DENIES, 'default-rule-allows'],
      on,
    },
    {
      id: 'NDFW-4X-000027',
      also: ['V-265628'],
      title: 'Rules inspect the application where a context profile suits it',
      checks: ['no-context-profile'],
      on,
      shows: 'evidence',
      reason: 'A person must judge whether a profile suits each rule that has none.',
    },
    {
      id: 'NDFW-4X-000029',
      also: ['V-265630', 'TDFW-3X-000036'],
      title: 'SpoofGuard enforces port bindings on every segment',
      checks: ['no-spoofguard'],
    },
    {
      id: 'NDFW-4X-000034',
      also: ['V-265633'],
      title: 'IP discovery ties each port to the one address that it first uses',
      checks: ['weak-ip-discovery'],
    },
    {
      id: 'TDFW-3X-000042',
      also: ['V-251733'],
      title: 'No policy has a time window that was not asked for',
      checks: ['time-window'],
      shows: 'absence',
      reason: "Needs input: the site's list of policies that may have a time window.",
    },
    ...forGateways(0, ['V-265362', 'V-265367', 'V-265368']),
    ...forGateways(1, ['V-265488', 'V-265493', 'V-265494']),
  ],
};
