import fc from 'fast-check';
import { expect, it } from 'vitest';
import { cleanResources } from './state.ts';
import { checkAfter, lines } from './support.ts';

/** Lists in which order means something. */
const ORDERED = /uplink(s|Port|PortName)$|^(active|standby)/i;

function mapDeep(value, change, name = '') {
  if (Array.isArray(value))
    return change(
      value.map((item) => mapDeep(item, change)),
      name,
    );
  if (typeof value !== 'object' || value === null) return change(value, name);
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, mapDeep(child, change, key)]));
}

it('finds no drift whatever the order of sets, the page size, or whether state holds only strings', async () => {
  const property = fc.asyncProperty(
    fc.infiniteStream(fc.nat()),
    fc.integer({ min: 2, max: 40 }),
    fc.boolean(),
    async (numbers, pageSize, isFlat) => {
      const shuffle = (value, name) =>
        Array.isArray(value) && !ORDERED.test(name)
          ? value
              .map((item) => [numbers.next().value, item])
              .sort(([a], [b]) => a - b)
              .map(([, item]) => item)
          : value;
      const flatten = (value) => (isFlat && typeof value !== 'object' ? String(value) : value);
      const report = await checkAfter(
        (estate, resources) => {
          estate.objects = mapDeep(estate.objects, shuffle);
          Object.assign(resources, mapDeep(mapDeep(resources, shuffle), flatten));
        },
        { vcenter: { pageSize } },
      );
      expect(report).toMatchObject({ findings: [], problems: [], warnings: [] });
    },
  );
  await fc.assert(property, { seed: 20_261_231, numRuns: 12 });
});

/** What identifies an object, what vCenter works out for itself, and the folder of a datastore in a cluster. */
const NOT_COMPARED = {
  compute_cluster: /^resource_pool_id$|percentage_cpu$|slot_policy/,
  distributed_port_group: /^number_of_ports$/,
  compute_cluster_host_group: /^name$/,
  compute_cluster_vm_group: /^name$/,
  vnic: /^host$/,
  resource_pool: /^cpu_shares$/,
  virtual_machine: /^(uuid|host_system_id|cpu_share_count)$/,
  vmfs_datastore: /^(free_space|folder)$/,
};
const IDENTITY = /^(id|host_system_id|compute_cluster_id|entity_id|entity_type)$/;

const MANAGED = Object.keys(cleanResources()).filter((address) => !address.startsWith('data.'));

it.each(MANAGED)('reports a change to each plain attribute of %s', async (address) => {
  const isCompared = ([name, value]) =>
    typeof value !== 'object' && !IDENTITY.test(name) && !NOT_COMPARED[address.split('.')[0]]?.test(name);
  const other = (value) => ({ boolean: !value, number: value + 7, string: `${value}x` })[typeof value];
  // These decide which other attributes count.
  const changed = Object.entries(cleanResources()[address])
    .filter(isCompared)
    .filter(([name]) => !/^(ha_admission_control_policy|auto_expand)$|auto_compute$/.test(name));

  const { drift } = await checkAfter((_, resources) => {
    for (const [name, value] of changed) resources[address][name] = other(value);
  });

  const reported = lines(drift.filter((finding) => finding.address === `vsphere_${address}`)).flatMap((line) =>
    line.split(' '),
  );
  expect(reported).toEqual(expect.arrayContaining(changed.map(([name]) => name)));
});
