import { describe, expect, it } from 'vitest';
import { portGroup, TAG, vlan, vm } from './estate.ts';
import { CREDENTIALS, fault, INSTANCE_UUID, methodOf, ref } from './simulator.ts';
import { vmAttributes } from './state.ts';
import { checkAfter, lines, messages } from './support.ts';

const set = Object.assign;
const calls = ({ requests }, method) => requests.filter((request) => methodOf(request) === method).length;
const isContinue = (request) => methodOf(request) === 'ContinueRetrievePropertiesEx';
const resize = (estate) => set(estate.at('vm-52').config.hardware, { memoryMB: 1 });
const RESIZED = 'changed virtual_machine.web2 memory';

function addVms(estate, resources, count) {
  for (let number = 1000; number < 1000 + count; number++) {
    estate.objects.push(vm(number, `bulk-${number}`));
    resources[`virtual_machine.bulk${number}`] = { ...vmAttributes(number, `bulk-${number}`), tags: [] };
  }
}

describe('the read', () => {
  it('makes one view, follows every page from the token "0", and logs out of both services', async () => {
    const report = await checkAfter();
    expect(report).toMatchObject({ status: 'clean', targets: [{ checked: 27 }] });
    expect(calls(report, 'CreateContainerView')).toBe(1);
    expect(report.requests.find(isContinue).body).toContain('<token>0</token>');
    expect(report.vcenter.openSessions()).toBe(0);
  });

  it('costs requests for pages alone, and an odd VM among thousands costs only itself', async () => {
    const vcenter = { pageSize: 1000 };
    const few = await checkAfter(undefined, { vcenter });
    const many = await checkAfter(
      (e, r) => {
        addVms(e, r, 2000);
        e.at('vm-1500').config.hardware.numCPU = 'many';
        resize(e);
      },
      { vcenter },
    );
    // Eight more pages of the inventory, and one more of tags.
    expect(many.requests.length).toBe(few.requests.length + 9);
    expect(lines(many.drift)).toEqual([RESIZED]);
    expect(many.problems).toMatchObject([{ message: expect.stringMatching(/bulk-1500 \(vm-1500\).*num_cpus/) }]);
    expect(many.targets[0].checked).toBe(2026);
  });

  it('confirms hundreds of deletions in a bounded number of requests', async () => {
    const report = await checkAfter((e, r) => addVms({ objects: [] }, r, 300) ?? set(e.at('vm-51'), { $hidden: true }));
    expect(report.drift.filter(({ kind }) => kind === 'missing')).toHaveLength(300);
    expect(messages(report.problems)).toContain('vm-51');
    expect(calls(report, 'RetrievePropertiesEx')).toBeLessThan(15);
  });

  it.each([
    ['a vCenter that serves only the newer REST API', { vcenter: { restApi: '/api' } }],
    ['a URL that ends in /sdk', { suffix: '/sdk' }],
    ['a pinned instance UUID in upper case', { target: { instanceUuid: INSTANCE_UUID.toUpperCase() } }],
  ])('works with %s', async (_, options) => {
    const report = await checkAfter((e) => e.tags[0].$on.pop(), options);
    expect([lines(report.drift), report.problems]).toEqual([['changed virtual_machine.web2 tags'], []]);
  });

  it('asks a host on its own for neither tags nor events', async () => {
    const report = await checkAfter((e) => set(e, { apiType: 'HostAgent' }), { state: { version: 4, resources: [] } });
    expect(report.problems).toEqual([]);
    expect(
      report.requests.filter((request) => request.url.pathname !== '/sdk' || methodOf(request) === 'QueryEvents'),
    ).toEqual([]);
  });

  it('sends no login to a vCenter other than the pinned one', async () => {
    const report = await checkAfter(undefined, { target: { instanceUuid: 'another' } });
    expect(messages(report.problems)).toContain(`instance UUID is ${INSTANCE_UUID}, not another`);
    expect(report.requests.map(methodOf)).toEqual(['RetrieveServiceContent']);
  });

  it('keeps markup in an id from state as text', async () => {
    const id = 'dvportgroup-1</obj><obj type="Folder">&';
    const report = await checkAfter((_, r) => set(r, { 'distributed_port_group.odd': { id, name: 'odd' } }));
    expect([lines(report.drift), report.problems]).toEqual([['missing distributed_port_group.odd'], []]);
  });

  it('says which variables it needs when there is no password', async () => {
    const report = await checkAfter(undefined, { credentials: { username: CREDENTIALS.username } });
    expect(messages(report.problems)).toContain('VSPHERE_PASSWORD');
  });
});

describe('what cannot be read is named, is never missing, and costs only itself', () => {
  const hide = (estate, ...ids) => ids.map((id) => set(estate.at(id), { $hidden: true }));
  const withhold = (estate, id, path) => set(estate.at(id), { $withheld: { [path]: 'SystemError' } });

  it.each([
    ['a hidden VM', /VM vm-51: the account may not see it.*Read-only/, (e) => hide(e, 'vm-51')],
    [
      'a hidden VM whose state has no moid',
      /VM vm-51/,
      (e, r) => hide(e, 'vm-51') && delete r['virtual_machine.web1'].moid,
    ],
    [
      'a hidden datacenter',
      /datacenter datacenter-70/,
      (e) => hide(e, 'datacenter-70', 'group-v71', 'group-h72', 'group-s73', 'group-n74'),
    ],
    ['a hidden folder above visible VMs', /folder group-v40/, (e) => hide(e, 'group-v40')],
    [
      'a hidden switch, which has no id to ask for',
      /dvportgroup-22/,
      (e) => hide(e, 'dvs-20', 'dvportgroup-21', 'dvportgroup-22', 'dvportgroup-23'),
    ],
    ['a hidden cluster', /cluster domain-c10/, (e) => hide(e, 'domain-c10')],
    ['a hidden host', /host host-13/, (e) => hide(e, 'host-13')],
    ['a hidden tag', new RegExp(`${TAG}.*403`), (e) => set(e.tags[0], { $hidden: true })],
    ['hidden roles', /Could not read roles/, (e) => hide(e, 'AuthorizationManager')],
    [
      "a switch's configuration in missingSet",
      /fabric \(dvs-20\).*config \(SystemError\)/,
      (e) => withhold(e, 'dvs-20', 'config'),
    ],
    ["a cluster's hosts in missingSet", /compute \(domain-c10\).*host/, (e) => withhold(e, 'domain-c10', 'host')],
    [
      "a folder's permissions in missingSet",
      /permission of folder shop/,
      (e) => withhold(e, 'group-v40', 'permission'),
    ],
    [
      'custom attributes in missingSet',
      /customValue of VM web-2/,
      (e, r) =>
        withhold(e, 'vm-52', 'customValue') && set(r['virtual_machine.web2'], { custom_attributes: { 1: 'a' } }),
    ],
    ['a VM with no configuration', /web-1 \(vm-51\).*no config/, (e) => set(e.at('vm-51'), { config: undefined })],
    ['an orphaned VM', /web-1 \(vm-51\).*orphaned/, (e) => set(e.at('vm-51').runtime, { connectionState: 'orphaned' })],
    [
      'a disconnected host',
      /esx-a \(host-13\).*disconnected/,
      (e) => set(e.at('host-13'), { config: undefined, runtime: { connectionState: 'disconnected' } }),
    ],
    [
      'a promiscuous mode that is no boolean',
      /back \(dvportgroup-23\).*allow_promiscuous/,
      (e) => set(e.at('dvportgroup-23').config.defaultPortConfig.securityPolicy.allowPromiscuous, { value: 'perhaps' }),
    ],
  ])('%s', async (_, message, change) => {
    const report = await checkAfter((e, r) => resize(e) && change(e, r));
    expect(report.status).toBe('incomplete');
    expect(messages(report.problems)).toMatch(message);
    expect(lines(report.findings)).toEqual([RESIZED]);
  });

  it('still finds a deletion beside an unreadable VM', async () => {
    const { drift } = await checkAfter((e) => set(e.at('vm-52'), { config: undefined }) && e.remove('vm-51'));
    expect(lines(drift)).toEqual(['missing virtual_machine.web1']);
  });

  it('takes a refusal of the whole question for hidden, not deleted', async () => {
    const intercept = ({ body }) =>
      body.includes('>vm-51</obj>') ? fault('NoPermission', { object: ref('VirtualMachine', 'vm-51') }) : undefined;
    const report = await checkAfter((e) => hide(e, 'vm-51') && e.remove('dvportgroup-23'), { intercept });
    expect(lines(report.drift)).toEqual(['missing distributed_port_group.back']);
    expect(messages(report.problems)).toMatch(/vm-51: the account may not see it/);
  });

  it.each([
    ['its login', /cis\/session/],
    ['its list of what is attached', /tag-association/],
  ])('compares all but tags when the tagging service fails at %s', async (_, path) => {
    const report = await checkAfter(resize, {
      intercept: ({ url }) => (path.test(url.pathname) ? { status: 500 } : undefined),
    });
    expect(report.problems).toMatchObject([{ message: expect.stringContaining('tags') }]);
    expect(lines(report.drift)).toEqual([RESIZED]);
  });

  it("only warns when a host's firewall, which no state holds, is withheld", async () => {
    const report = await checkAfter((e) => withhold(e, 'host-13', 'config.firewall.defaultPolicy'));
    expect(report).toMatchObject({ status: 'clean', warnings: [{ message: expect.stringContaining('firewall') }] });
  });
});

describe('a VM or host that vCenter has lost touch with', () => {
  function addOrphan(estate, extra) {
    const runtime = { connectionState: 'orphaned', host: ref('HostSystem', 'host-14') };
    estate.objects.push({ ...vm(99, 'stray'), runtime, ...extra });
    return estate.at('vm-99');
  }
  const disconnect = (estate) =>
    set(estate.at('host-14'), { config: undefined, runtime: { connectionState: 'disconnected' } });

  it.each([
    ['an orphaned VM', /stray.*orphaned/, (e) => addOrphan(e)],
    [
      'a VM that is still being made',
      /stray.*no config/,
      (e) => addOrphan(e, { config: undefined, runtime: { connectionState: 'connected' } }),
    ],
    [
      'an orphaned VM beside a state that has no moid',
      /stray/,
      (e, r) => addOrphan(e) && delete r['virtual_machine.web1'].moid,
    ],
    ['a host whose VMs are all on distributed switches', /esx-b.*disconnected/, (e) => addOrphan(e) && disconnect(e)],
  ])('is a warning when nothing rests on it: %s', async (_, message, change) => {
    const report = await checkAfter(change);
    expect(report).toMatchObject({ status: 'clean', findings: [], targets: [{ checked: 27 }] });
    expect(messages(report.warnings)).toMatch(message);
  });

  it.each([
    [
      'a host with a VM on a standard switch, for promiscuous-mode',
      /esx-b.*disconnected/,
      (e) => disconnect(e) && set(addOrphan(e).config.hardware.device[2], { backing: { deviceName: 'VM Network' } }),
    ],
    [
      'a VM that a managed rule lists',
      /stray/,
      (e) =>
        addOrphan(e, { config: undefined }) &&
        e.at('domain-c10').configurationEx.rule[0].vm.push(ref('VirtualMachine', 'vm-99')),
    ],
    [
      'a VM that may be one whose state has no moid',
      /web-1/,
      (e, r) => set(e.at('vm-51'), { config: undefined }) && delete r['virtual_machine.web1'].moid,
    ],
  ])('is a problem when something does: %s', async (_, message, change) => {
    const report = await checkAfter(change);
    expect([report.status, report.findings]).toEqual(['incomplete', []]);
    expect(messages(report.problems)).toMatch(message);
  });

  it("leaves a user's check on VMs without a verdict", async () => {
    const checks = [
      { id: 'efi', on: 'virtual-machine', require: 'object.firmware == "efi"', severity: 'low', message: 'Use EFI' },
    ];
    const report = await checkAfter((e) => addOrphan(e), {
      files: { 'policy.yaml': JSON.stringify({ checks }) },
      config: { policies: ['./policy.yaml'] },
    });
    expect(messages(report.problems)).toContain('no full verdict on efi');
  });
});

describe('a vCenter without a REST API', () => {
  const intercept = ({ url }) => (url.pathname === '/sdk' ? undefined : { status: 404 });
  function untag(_, resources) {
    for (const [address, attributes] of Object.entries(resources)) {
      if (address.startsWith('tag')) delete resources[address];
      attributes.tags &&= [];
    }
  }

  it.each([
    ['a problem when state uses tags', 'incomplete', 'problems', undefined],
    ['a warning when it does not', 'clean', 'warnings', untag],
  ])('is %s', async (_, status, list, change) => {
    const report = await checkAfter(change, { intercept });
    expect(report).toMatchObject({
      status,
      findings: [],
      [list]: [{ message: expect.stringContaining('vAPI Endpoint') }],
    });
  });
});

describe('pages and sessions', () => {
  function addTap(estate) {
    estate.objects.push(portGroup('dvportgroup-90', 'tap', vlan(20)));
    return estate.at('dvportgroup-90');
  }

  it('reads by id what a short page left out, managed or not', async () => {
    const report = await checkAfter(
      (e) => [addTap(e), e.at('vm-52'), e.at('group-v41')].map((each) => set(each, { $unlisted: true })) && resize(e),
    );
    expect([lines(report.drift), report.problems]).toEqual([[RESIZED, 'unmanaged tap'], []]);
    expect(messages(report.warnings)).toMatch(/came short.*port group tap/);
  });

  it('recovers from a page that lost its token', async () => {
    const intercept = (request, { simulator }) => {
      const reply = simulator(request);
      return isContinue(request) ? { ...reply, body: reply.body.replace(/<token>\d+<\/token>/, '') } : reply;
    };
    const report = await checkAfter(addTap, { intercept });
    expect([lines(report.drift), report.problems]).toEqual([['unmanaged tap'], []]);
  });

  it('is incomplete when a page always repeats, and reports nothing missing', async () => {
    let first;
    const intercept = (request, { simulator }) => {
      if (!isContinue(request)) return undefined;
      first ??= simulator(request);
      return first;
    };
    const report = await checkAfter(resize, { intercept, vcenter: { pageSize: 15 } });
    expect(messages(report.problems)).toContain('repeated an earlier one');
    expect(report.drift.filter(({ kind }) => kind === 'missing')).toEqual([]);
  });

  it('names the role to give when page two is refused', async () => {
    const report = await checkAfter(undefined, {
      intercept: (request) => (isContinue(request) ? fault('NoPermission') : undefined),
    });
    expect(messages(report.problems)).toMatch(/whole inventory.*NoPermission.*Read-only role/);
    expect(report.drift).toEqual([]);
  });

  it.each([
    ['between pages', isContinue],
    ['before a read that then answers 200', ({ body }) => body.includes('roleList')],
  ])('logs in again when the session ends %s', async (_, isVictim) => {
    let hasEnded = false;
    const intercept = (request, { endSessions }) => {
      if (!hasEnded && isVictim(request)) hasEnded = !endSessions();
    };
    const report = await checkAfter(resize, { intercept });
    expect([lines(report.drift), report.problems, calls(report, 'Login')]).toEqual([[RESIZED], [], 2]);
  });

  it('gives up on a session that keeps ending', async () => {
    const report = await checkAfter(undefined, {
      intercept: (request, { endSessions }) => (isContinue(request) ? endSessions() : undefined),
    });
    expect([report.status, report.drift, calls(report, 'Login')]).toEqual(['incomplete', [], 4]);
  });

  it('never repeats a login that was refused mid-read', async () => {
    let logins = 0;
    const intercept = (request, { endSessions }) => {
      if (isContinue(request)) endSessions();
      return methodOf(request) === 'Login' && ++logins > 1 ? fault('InvalidLogin') : undefined;
    };
    const report = await checkAfter(undefined, { intercept });
    expect([report.status, report.drift, logins]).toEqual(['incomplete', [], 2]);
    expect(messages(report.problems)).toContain('InvalidLogin');
    expect(report.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });
});
