import { describe, expect, it } from 'vitest';
import { apiServer, TOKEN } from '../platforms/kubernetes/simulator.ts';
import { app, policy, service, shop } from '../platforms/kubernetes/support.ts';
import { stateOf } from '../platforms/kubernetes/terraform.ts';
import { DB, SSH } from '../platforms/nsx-v/shop.ts';
import { EDGE, urn } from '../platforms/vcd/estate.ts';
import { SCENARIOS } from '../support/scenarios.ts';
import { planBetween, resourcesIn, UNKNOWN } from './plans.ts';
import { changesOf, checksOf, flowsOf, notesOf, preview } from './support.ts';

/** A refresh brings every rule of a firewall into the resource that holds its list. */
function refreshed(state) {
  const resources = resourcesIn(state);
  const standalone = resources['vcd_nsxt_distributed_firewall_rule.https'];
  resources['vcd_nsxt_distributed_firewall.site']?.rule.unshift({ ...standalone });
  return resources;
}

function previewOn(kind, edit, options = {}) {
  const { state, start, credentials, target } = SCENARIOS.find((scenario) => scenario.kind === kind);
  const [before, after] = [refreshed(state), refreshed(state)];
  edit(after);
  const plan = planBetween(before, after, options.actions?.(before));
  return preview({ kind, ...start(false), credentials, target, state, plan, ...options });
}

describe.each(SCENARIOS.map(({ kind }) => kind))('on %s', (kind) => {
  const everyUpdate = (before) => Object.fromEntries(Object.keys(before).map((address) => [address, ['update']]));

  it('an update of every type to what it is opens and breaks nothing, here or in the stack', async () => {
    const [here, sent] = await Promise.all(
      [false, true].map((isSent) => previewOn(kind, () => {}, { actions: everyUpdate, isSent })),
    );
    expect(here.planned.length).toBeGreaterThan(0);
    expect(here.planned.filter(({ changes, action }) => changes.length > 0 || action !== 'update')).toEqual([]);
    expect(here).toMatchObject({ findings: [], resolved: [] });
    expect(notesOf(here)).not.toContain('stale');
    expect([sent.planned, sent.unchecked]).toEqual([here.planned, here.unchecked]);
  });

  it('a destroy of everything is judged', async () => {
    const report = await previewOn(kind, (after) => Object.keys(after).map((address) => delete after[address]));
    expect(notesOf(report)).not.toMatch(/unexpectedly|stale/);
    expect(report.planned.some(({ action }) => action === 'delete')).toBe(true);
  });
});

describe('NSX-V', () => {
  it('opens traffic from a new group, whose members come from tags', async () => {
    const dynamic_membership = [
      {
        set_operator: 'OR',
        rules_operator: 'OR',
        rules: [{ key: 'VM.SECURITY_TAG', criteria: '=', value: 'shop.web' }],
      },
    ];
    const report = await previewOn('nsx-v', (after) => {
      after['nsx_security_group.new'] = {
        id: 'securitygroup-90',
        name: 'new',
        scopeid: 'globalroot-0',
        dynamic_membership,
      };
      after['nsx_security_policy.new'] = {
        id: UNKNOWN,
        name: 'new',
        precedence: '6000',
        securitygroups: ['securitygroup-90'],
      };
      after['nsx_security_policy_rule.new'] = {
        id: UNKNOWN,
        name: 'ssh',
        securitypolicyname: 'new',
        action: 'allow',
        direction: 'outbound',
        securitygroupids: [DB],
        serviceids: [SSH],
      };
    });
    expect(flowsOf(report)).toEqual(['opened web-01 > db-01 tcp/22']);
  });

  it('closes traffic when a tag is taken off', async () => {
    const report = await previewOn(
      'nsx-v',
      (after) => delete after[Object.keys(after).find((address) => after[address].moid === 'vm-121')],
    );
    expect(flowsOf(report)).toContain('closed app-01 > db-01 tcp/5432');
  });
});

describe('Cloud Director', () => {
  const ssh = (source_ids) => ({
    ...{ id: null, name: 'ssh', action: 'ALLOW', direction: 'IN_OUT', ip_protocol: 'IPV4', enabled: true, source_ids },
    ...{ destination_ids: [urn('firewallGroup', 'db')], app_port_profile_ids: [urn('applicationPortProfile', 'SSH')] },
  });
  const inserting = (rule) => (after) => after['vcd_nsxt_distributed_firewall.site'].rule.unshift(rule);

  it('opens traffic by one inserted rule', async () => {
    const report = await previewOn('vcd', inserting(ssh([urn('firewallGroup', 'web')])));
    expect(changesOf(report)).toEqual(['create ssh']);
    expect(flowsOf(report)).toContain('opened web-01 > db-01 tcp/22');
  });

  it('says "may" of an unknown source', async () => {
    const flows = flowsOf(await previewOn('vcd', inserting(ssh(UNKNOWN))));
    expect(flows).toContain('opened web-01 > db-01 tcp/22?');
    expect(flows.filter((flow) => !flow.endsWith('tcp/22?'))).toEqual([]);
  });

  it("leaves an edge's firewall there, and empty, when its resource is destroyed", async () => {
    const report = await previewOn('vcd', (after) => delete after['vcd_nsxt_firewall.edge']);
    expect(changesOf(report)).toEqual(['delete db-out', 'delete https-in']);
    expect(report.planned.map(({ object }) => object.id)).not.toContain(EDGE);
  });
});

describe('Kubernetes', () => {
  const allow = (name, from, port = 5432) =>
    policy(name, { podSelector: app('db'), ingress: [{ from: [{ podSelector: app(from) }], ports: [{ port }] }] });
  const denyAll = policy('deny');
  const live = [shop, denyAll, allow('db', 'web'), service()];

  function previewCluster(objects, edit = () => {}) {
    const [state, after] = [stateOf(live), resourcesIn(stateOf(objects))];
    edit(after);
    const plan = planBetween(resourcesIn(state), after);
    return preview({ kind: 'kubernetes', simulator: apiServer(live), credentials: { token: TOKEN }, state, plan });
  }

  it('opens and closes traffic by an edited policy', async () => {
    const report = await previewCluster([shop, denyAll, allow('db', 'api'), service()]);
    expect(flowsOf(report)).toEqual([
      expect.stringMatching(/^opened .*api.*db.* tcp\/5432$/),
      expect.stringMatching(/^closed .*web.*db.* tcp\/5432$/),
    ]);
  });

  it('keeps the known port of a new service, whose target the server will choose', async () => {
    const address = 'kubernetes_service_v1.shop_db';
    const after = resourcesIn(stateOf([...live, service({ type: 'LoadBalancer' }, { name: 'db' })]));
    Object.assign(after[address].spec[0], { ip_families: UNKNOWN }).port[0].target_port = UNKNOWN;
    const expressions = { spec: [{ port: [{ port: {} }] }] };
    const configuration = { provider_config: {}, root_module: { resources: [{ address, expressions }] } };
    const [state, credentials] = [stateOf(live), { token: TOKEN }];
    const plan = { ...planBetween(resourcesIn(state), after), configuration };
    const report = await preview({ kind: 'kubernetes', simulator: apiServer(live), credentials, state, plan });
    expect([checksOf(report), notesOf(report)]).toEqual([expect.arrayContaining(['open-load-balancer']), '']);
  });

  it('shows no traffic for a renamed policy', async () => {
    const report = await previewCluster([shop, denyAll, allow('renamed', 'web'), service()]);
    expect([changesOf(report), flowsOf(report)]).toEqual([['create renamed', 'delete db'], []]);
  });

  it('breaks deny by default when the deny goes', async () => {
    expect(checksOf(await previewCluster([shop, allow('db', 'web'), service()]))).toContain('deny-by-default');
  });

  it('bounds an unknown label from both sides', async () => {
    const report = await previewCluster(live, (after) => {
      after['kubernetes_network_policy_v1.shop_db'].spec[0].ingress[0].from[0].pod_selector[0].match_labels.app =
        UNKNOWN;
    });
    expect(flowsOf(report)).toEqual([
      expect.stringMatching(/^opened .* tcp\/5432\?$/),
      expect.stringMatching(/^closed .*web.* tcp\/5432\?$/),
    ]);
    expect(report.problems).toEqual([]);
  });
});

it('vSphere breaks a built-in check', async () => {
  const report = await previewOn('vsphere', (after) => {
    after[
      Object.keys(after).find((address) => address.startsWith('vsphere_distributed_port_group.'))
    ].allow_promiscuous = true;
  });
  expect(checksOf(report)).toEqual(['promiscuous-mode']);
  expect(report.planned).toMatchObject([
    { action: 'update', changes: [{ attribute: 'allow_promiscuous', actual: true }] },
  ]);
});
