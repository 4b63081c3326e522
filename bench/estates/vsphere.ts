import { XMLParser } from 'fast-xml-parser';

export { startVcsim } from '../../test/real/support/vcsim.ts';

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  parseTagValue: false,
  isArray: (name) => ['objects', 'propSet', 'device'].includes(name),
});

/** Reads every VM in one reply or several, with none of driftwall's own code, and returns the replies' text. */
async function fetchVms({ url, credentials }) {
  let cookie = '';
  const call = async (method, type, id, children) => {
    const body = `<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><Body><${method} xmlns="urn:vim25"><_this type="${type}">${id}</_this>${children}</${method}></Body></Envelope>`;
    const response = await fetch(`${url}/sdk`, { method: 'POST', headers: { cookie }, body });
    cookie ||= response.headers.getSetCookie()[0];
    if (!response.ok) throw new Error(`${method} answered ${response.status}`);
    return response.text();
  };
  const { username, password } = credentials;
  await call(
    'Login',
    'SessionManager',
    'SessionManager',
    `<userName>${username}</userName><password><![CDATA[${password}]]></password>`,
  );
  const created = await call(
    'CreateContainerView',
    'ViewManager',
    'ViewManager',
    '<container type="Folder">group-d1</container><type>VirtualMachine</type><recursive>true</recursive>',
  );
  const view = /type="ContainerView">([^<]+)/.exec(created)[1];
  const spec = `<specSet><propSet><type>VirtualMachine</type><pathSet>config</pathSet><pathSet>resourcePool</pathSet><pathSet>runtime.host</pathSet><pathSet>datastore</pathSet></propSet><objectSet><obj type="ContainerView">${view}</obj><skip>true</skip><selectSet xsi:type="TraversalSpec"><type>ContainerView</type><path>view</path><skip>false</skip></selectSet></objectSet></specSet><options><maxObjects>250</maxObjects></options>`;
  const pages = [await call('RetrievePropertiesEx', 'PropertyCollector', 'propertyCollector', spec)];
  for (let token = tokenIn(pages[0]); token; token = tokenIn(pages.at(-1))) {
    pages.push(await call('ContinueRetrievePropertiesEx', 'PropertyCollector', 'propertyCollector', token));
  }
  return pages;
}

function tokenIn(page) {
  return /<token>[^<]+<\/token>/.exec(page)?.[0];
}

/** A format-4 state that manages every VM of a simulator from `startVcsim({ vms })`, with no drift. */
export async function vsphereState(simulator) {
  const objects = (await fetchVms(simulator)).flatMap((page) => {
    const { RetrievePropertiesExResponse: first, ContinueRetrievePropertiesExResponse: later } =
      parser.parse(page)['soapenv:Envelope']['soapenv:Body'];
    return (first ?? later).returnval.objects;
  });
  const instances = objects.map((object, index) => ({ index_key: index, attributes: attributesOf(object) }));
  const provider = 'provider["registry.terraform.io/hashicorp/vsphere"]';
  const resources = [{ mode: 'managed', type: 'vsphere_virtual_machine', name: 'vm', provider, instances }];
  return { version: 4, terraform_version: '1.11.4', serial: 1, lineage: 'vsphere-bench', outputs: {}, resources };
}

function attributesOf({ obj, propSet }) {
  const {
    config,
    resourcePool,
    datastore,
    'runtime.host': host,
  } = Object.fromEntries(propSet.map(({ name, val }) => [name, val]));
  const { hardware } = config;
  const datastoreId = datastore.ManagedObjectReference['#text'];
  const nics = hardware.device.filter((device) => device.macAddress);
  const disks = hardware.device.filter((device) => device.capacityInKB);
  return {
    id: config.uuid,
    uuid: config.uuid,
    moid: obj['#text'],
    name: config.name,
    annotation: '',
    folder: '',
    guest_id: config.guestId,
    firmware: 'bios',
    hardware_version: Number(config.version.replace('vmx-', '')),
    num_cpus: Number(hardware.numCPU),
    num_cores_per_socket: Number(hardware.numCoresPerSocket),
    memory: Number(hardware.memoryMB),
    resource_pool_id: resourcePool['#text'],
    host_system_id: host['#text'],
    datastore_id: datastoreId,
    tags: [],
    custom_attributes: {},
    extra_config: { govcsim: 'TRUE' },
    network_interface: nics.map(({ key, backing, macAddress }) => ({
      key: Number(key),
      adapter_type: 'e1000',
      network_id: backing.port.portgroupKey,
      mac_address: macAddress,
      use_static_mac: false,
    })),
    disk: disks.map(({ key, backing, capacityInKB }, index) => ({
      key: Number(key),
      label: `disk${index}`,
      uuid: backing.uuid,
      size: Math.ceil(capacityInKB / 2 ** 20),
      thin_provisioned: true,
      datastore_id: datastoreId,
    })),
  };
}
