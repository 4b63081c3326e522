import { describe, expect, it } from 'vitest';
import { nic, vm } from './estate.ts';
import { fault, methodOf, ref } from './simulator.ts';
import { checkAfter, messages } from './support.ts';

const NOW = Date.now();
const ago = (seconds) => new Date(NOW - seconds * 1000).toISOString();
const event = (name, userName, secondsAgo, about) => ({
  $type: `${name}Event`,
  key: 1,
  createdTime: ago(secondsAgo),
  userName,
  ...about,
});

const WEB_1 = { vm: { name: 'web-1', vm: ref('VirtualMachine', 'vm-51') } };
const WEB_2 = { vm: { name: 'web-2', vm: ref('VirtualMachine', 'vm-52') } };
const FABRIC = { dvs: { name: 'fabric', dvs: ref('VmwareDistributedVirtualSwitch', 'dvs-20') } };
const BACK = { ...FABRIC, net: { name: 'back', network: ref('DistributedVirtualPortgroup', 'dvportgroup-23') } };
const resize = (estate) => Object.assign(estate.at('vm-51').config.hardware, { memoryMB: 1 });

function checkWith(events, change, options) {
  return checkAfter((estate) => {
    estate.events = events;
    change(estate);
  }, options);
}

describe('changedBy', () => {
  it.each([
    ['virtual_machine.web1', 'VmReconfigured', WEB_1, resize],
    [
      'virtual_machine.web1',
      'VmReconfigured',
      WEB_1,
      (e) => e.at('vm-51').config.hardware.device.push(nic(4001, 'dvportgroup-23')),
    ],
    ['virtual_machine.web1', 'VmReconfigured', WEB_1, (e) => e.at('vm-51').config.hardware.device.pop()],
    ['virtual_machine.web1', 'VmRemoved', WEB_1, (e) => e.remove('vm-51')],
    ['distributed_port_group.back', 'DVPortgroupDestroyed', BACK, (e) => e.remove('dvportgroup-23')],
    [
      'distributed_virtual_switch.fabric',
      'DvsReconfigured',
      FABRIC,
      (e) => Object.assign(e.at('dvs-20').config, { maxMtu: 1500 }),
    ],
    [
      'distributed_virtual_switch.fabric',
      'DvsDestroyed',
      FABRIC,
      (e) => e.remove('dvs-20', 'dvportgroup-21', 'dvportgroup-22', 'dvportgroup-23'),
    ],
    [
      'datacenter.east',
      'DatacenterRenamed',
      { datacenter: { datacenter: ref('Datacenter', 'datacenter-2') } },
      (e) => Object.assign(e.at('datacenter-2'), { name: 'x' }),
    ],
    [
      'compute_cluster.main',
      'DrsDisabled',
      { computeResource: { computeResource: ref('ClusterComputeResource', 'domain-c10') } },
      (e) => Object.assign(e.at('domain-c10').configurationEx.drsConfig, { enabled: false }),
    ],
    [
      'role.operator',
      'RoleUpdated',
      { role: { roleId: 501 } },
      (e) => e.at('AuthorizationManager').roleList[3].privilege.pop(),
    ],
    [
      'entity_permissions.shop',
      'PermissionRemoved',
      { entity: { entity: ref('Folder', 'group-v40') } },
      (e) => e.at('group-v40').permission.pop(),
    ],
  ])('of %s comes from a %s event', async (address, name, about, change) => {
    const { drift } = await checkWith([event(name, 'CORP\\dana', 60, about)], change);
    expect(drift.find((finding) => finding.address === `vsphere_${address}`).changedBy).toEqual({
      user: 'CORP\\dana',
      at: ago(60),
    });
  });

  it('is the last person to change that very object, not DRS or vCenter itself', async () => {
    const events = [
      event('VmReconfigured', 'dana', 50, WEB_1),
      event('VmReconfigured', 'terraform', 90, WEB_1),
      event('DrsVmMigrated', 'drs', 40, WEB_1),
      event('VmReconfigured', '', 30, WEB_1),
      event('VmReconfigured', 'lee', 20, WEB_2),
    ];
    expect((await checkWith(events, resize)).drift).toMatchObject([{ changedBy: { user: 'dana' } }]);
  });

  it('blames nobody for a tag, which no reconfiguration explains', async () => {
    const { drift } = await checkWith([event('VmReconfigured', 'terraform', 90, WEB_2)], (e) => e.tags[0].$on.pop());
    expect(drift.map(({ changedBy }) => changedBy)).toEqual([undefined]);
  });

  const noise = (count) =>
    Array.from({ length: count }, (_, index) => event('VmReconfigured', 'backup', 10_000 - index, WEB_1));

  it('reads on past a full reply', async () => {
    const { drift } = await checkWith([...noise(1500), event('VmReconfigured', 'dana', 5, WEB_1)], resize);
    expect(drift).toMatchObject([{ changedBy: { user: 'dana' } }]);
  });

  it('is left out, with a warning, when there are too many events to reach the last', async () => {
    const report = await checkWith(noise(5000), resize);
    expect(report.drift.map(({ changedBy }) => changedBy)).toEqual([undefined]);
    expect(messages(report.warnings)).toContain('more than the limit');
    expect(report.requests.filter((request) => methodOf(request) === 'QueryEvents')).toHaveLength(5);
  });

  it('is all that is lost when events are refused', async () => {
    const intercept = (request) => (methodOf(request) === 'QueryEvents' ? fault('NoPermission') : undefined);
    const report = await checkWith([], resize, { intercept });
    expect(report).toMatchObject({ status: 'findings', problems: [], drift: [{ kind: 'changed' }] });
    expect(messages(report.warnings)).toContain('events');
  });
});

it('knows who made a VM that someone else changed since, so that another system can own it', async () => {
  const made = { vm: { name: 'runner', vm: ref('VirtualMachine', 'vm-99') } };
  const events = [event('VmCloned', 'CORP\\ci', 60, made), event('VmReconfigured', 'CORP\\bob', 30, made)];
  const driftWith = async (creator) =>
    (
      await checkWith(events, (e) => e.objects.push(vm(99, 'runner')), {
        target: { managedElsewhere: { creators: [creator] } },
      })
    ).drift;
  expect(await driftWith('*bob')).toMatchObject([{ kind: 'unmanaged' }]);
  expect(await driftWith('*ci')).toEqual([]);
});
