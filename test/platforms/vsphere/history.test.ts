import { expect, it } from 'vitest';
import { changesBetween } from '../../../lib/difference/changes.ts';
import { liveForm } from '../../../lib/estate/object-type.ts';
import { configuredChanges } from '../../../lib/judge/estate-change.ts';
import { platform } from '../../../lib/platforms/vsphere/index.ts';
import { nightly } from '../../support/nights.ts';
import { cleanEstate, disk, vlan, vm } from './estate.ts';
import { CREDENTIALS, ref, simulateVcenter } from './simulator.ts';
import { cleanResources, stateOf, vmAttributes } from './state.ts';

it('has no news after an apply, or after what vSphere and Kubernetes do by themselves', async () => {
  const night = await nightly('vsphere', CREDENTIALS);
  const [estate, resources] = [cleanEstate(), cleanResources()];
  const check = () => night(simulateVcenter(estate).simulator, stateOf(resources));
  await check();

  estate.objects.push(vm(53, 'web-3'));
  estate.tags[0].$on.push('vm-53');
  resources['virtual_machine.web3'] = vmAttributes(53, 'web-3');
  estate.at('dvportgroup-23').config.defaultPortConfig.vlan = vlan(21);
  resources['distributed_port_group.back'].vlan_id = 21;
  Object.assign(estate.at('vm-51').runtime, { host: ref('HostSystem', 'host-14'), powerState: 'poweredOff' });
  estate.at('vm-52').config.hardware.device.push({ ...disk(2001, 'volume'), vDiskId: { id: 'f1' } });

  expect(await check()).toMatchObject({ status: 'clean', findings: [], warnings: [] });
});

it("tells a person's extra setting from what ESXi and Tools write", () => {
  const type = platform.objectTypes.find(({ name }) => name === 'virtual-machine');
  const formWith = (value) => {
    const keys = ['migrate.hostLog', 'scsi0:0.redo', 'guestinfo.appInfo', 'isolation.tools.paste.disable'];
    return liveForm(type, { config: { extraConfig: keys.map((key) => ({ key, value })) } });
  };
  const changes = configuredChanges({ type, changes: changesBetween(formWith('a'), formWith('b'), '') });
  expect(changes.map(({ attribute }) => attribute)).toEqual(['extra_config["isolation.tools.paste.disable"]']);
});
