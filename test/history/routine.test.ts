import { expect, test } from 'vitest';
import { addFirewall, addSegment, addTier0 } from '../../lib/demo/nsx-routing.ts';
import { tagOf } from '../../lib/demo/nsx-shapes.ts';
import { by, DOMAIN, nightly, open, twoTiers } from './nightly-nsx.ts';

/** Baselines two VMs that are on no NSX port, and one that is excluded by hand. */
async function unfiltered() {
  const { estate, web } = twoTiers();
  const { vms, vifs } = estate.manager;
  const addLoose = (name, address) => {
    estate.vm(name, address);
    vifs.at(-1).lport_attachment_id = undefined;
  };
  addLoose('loose-01', '10.0.9.11');
  addLoose('loose-02', '10.0.9.12');
  estate.vm('lab-01', '10.0.9.9').tags = [tagOf('lab|yes')];
  const condition = { member_type: 'VirtualMachine', key: 'Tag', operator: 'EQUALS', value: 'lab|yes' };
  const expression = [{ resource_type: 'Condition', ...condition }];
  const lab = estate.put('Group', `${DOMAIN}/groups/lab`, { expression, ...by('alice') });
  estate.at('/infra/settings/firewall/security/exclude-list').members = [lab.path];
  const core = addTier0(estate, 'core');
  addSegment(estate, 'all', core, '10.0.0.1/16');
  addFirewall(estate, core, [{ name: 'in', to: web }]);
  const world = await nightly(estate);
  await world.baseline();
  await world.check();

  const switchOff = (name) => {
    const at = vms.findIndex(({ display_name }) => display_name === name);
    const [vm, vif] = [vms[at], vifs[at]];
    vms[at] = { ...vm, power_state: 'VM_STOPPED' };
    vifs[at] = { ...vif, ip_address_info: [] };
    return () => ([vms[at], vifs[at]] = [vm, vif]);
  };
  return { world, switchOff, addLoose };
}

test.each([[['lab-01']], [['loose-01']], [['loose-01', 'loose-02']]])(
  'switching %j off and on again lapses no baseline',
  async (names) => {
    const { world, switchOff } = await unfiltered();
    const switchesOn = names.map(switchOff);
    expect(await world.check()).toMatchObject({ status: 'clean', resolved: [] });
    for (const switchOn of switchesOn) switchOn();
    expect(open(await world.check())).toEqual([]);
  },
);

test('another VM outside the firewall is news, even in the place of one that was waived', async () => {
  const { world, switchOff, addLoose } = await unfiltered();
  switchOff('loose-01');
  addLoose('loose-03', '10.0.9.13');
  expect(open(await world.check())).toMatchObject([{ check: 'firewall-bypass', workloads: ['loose-02', 'loose-03'] }]);
});
