import { describe, expect, test } from 'vitest';
import { addVm, CLUSTER, declareAs, HOSTS, PROJECT, tagged, withCluster } from './extras.ts';
import {
  asking,
  brief,
  DEFAULT_RULE,
  DOMAIN,
  EXCLUDE_LIST,
  flowsOf,
  GATEWAY,
  SHARED_POLICY,
  SHOP,
  Shop,
  withoutTree,
} from './shop.ts';

const json = (body) => ({ body: JSON.stringify(body) });
const POINT = '/infra/sites/default/enforcement-points/default';
const TO_DB = ['vm:web-01', 'vm:db-01', 'tcp/22'];
const FROM_OUTSIDE = (to) => ['10.99.9.9', to, 'tcp/22'];
const ALLOWED = ['vm:api-01', 'vm:db-01', 'tcp/5432'];

/** The shop after a change: its findings, and what `reach` answers. */
async function after(change, intercept?, options?) {
  const shop = new Shop();
  change(shop);
  const [report, ask] = await Promise.all([shop.check(intercept, options), asking(shop.manager, intercept)]);
  return { ...report, shop, found: report.findings.map(brief), ask, verdict: (flow) => ask(...flow).verdict };
}

describe('a VM on no NSX port', () => {
  test('is never denied, and one finding lists all such VMs', async () => {
    const { findings, verdict } = await after((shop) => {
      for (const name of ['db-01', 'waf-01']) delete shop.vif(name).lport_attachment_id;
    });
    expect(findings).toMatchObject([{ check: 'firewall-bypass', workloads: ['db-01', 'waf-01'] }]);
    expect(findings[0].changedBy).toBeUndefined();
    expect([verdict(FROM_OUTSIDE('vm:db-01')), verdict(FROM_OUTSIDE('vm:api-01'))]).toEqual(['may', 'deny']);
  });

  test('by one interface is still filtered on its others', async () => {
    const { findings, verdict } = await after((shop) => {
      const second = {
        external_id: 'second',
        lport_attachment_id: undefined,
        ip_address_info: [{ ip_addresses: ['10.77.0.5'] }],
      };
      shop.manager.vifs.push({ ...shop.vif('db-01'), ...second });
    });
    expect(findings).toMatchObject([{ workloads: ['db-01'] }]);
    expect([verdict(FROM_OUTSIDE('10.77.0.5')), verdict(FROM_OUTSIDE('10.20.3.11'))]).toEqual(['may', 'deny']);
  });

  test.each([{ power_state: 'VM_STOPPED' }, { type: 'EDGE' }])('is no finding as %o', async (fields) => {
    const { found } = await after((shop) => {
      addVm(shop, 'other', 'fe80::1', fields);
      delete shop.vif('other').lport_attachment_id;
    });
    expect(found).toEqual([]);
  });
});

describe("NSX's own exclusions", () => {
  const EDGES = `${DOMAIN}/groups/0b1e8c52-5a54-4a3e-9d0c-7f2f6f1f7a11`;
  const withEdges = (shop, display_name, type) => {
    shop.put('Group', EDGES, { display_name, _create_user: 'system', expression: [tagged('|Edge_NSGroup')] });
    addVm(shop, 'box', '10.20.0.77', { type, tags: [{ tag: 'Edge_NSGroup' }] });
  };

  test.each([
    [
      'a group that is listed only with system members',
      (shop) => [withEdges(shop, 'edges', 'REGULAR'), shop.at(EXCLUDE_LIST).members.push(EDGES)],
    ],
    ['a group that is known by its name', (shop) => withEdges(shop, 'Edge_NSGroup', 'REGULAR')],
    ['the list of exempt VMs', (shop) => [addVm(shop, 'box', '10.20.0.77'), exempt(shop)]],
    ['both', (shop) => [withEdges(shop, 'Edge_NSGroup', 'REGULAR'), exempt(shop)]],
  ])('are one bypass when they take in an ordinary VM through %s', async (_, change) => {
    const { findings, verdict } = await after(change);
    expect(findings).toMatchObject([
      { check: 'firewall-bypass', severity: 'critical', workloads: ['box'], fix: expect.stringContaining('tag') },
    ]);
    expect(verdict(FROM_OUTSIDE('vm:box'))).toBe('allow');
  });

  function exempt(shop) {
    shop.manager.realized['/infra/realized-state/system-excluded-virtual-machines'] = [shop.vm('box')];
  }

  test('are no finding while they hold appliances, or groups that the manager hides', async () => {
    const members = [...new Shop().at(EXCLUDE_LIST).members, `${DOMAIN}/groups/hidden`];
    const { found, verdict } = await after(
      (shop) => [withEdges(shop, 'Edge_NSGroup', 'EDGE'), exempt(shop)],
      ({ url }) => (url.searchParams.has('system_owned') ? json({ path: EXCLUDE_LIST, members }) : undefined),
    );
    expect([found, verdict(FROM_OUTSIDE('vm:box'))]).toEqual([[], 'allow']);
  });
});

describe('a firewall switch that is off', () => {
  test("unfilters its cluster's VMs alone, and is drift", async () => {
    const { findings, found, verdict } = await after((shop) => withCluster(shop, false));
    expect(found.sort()).toEqual([
      'changed nsxt_policy_cluster_security_config.cluster dfw_enabled',
      'firewall-bypass gold',
    ]);
    for (const finding of findings) expect(flowsOf(finding)[0]).toContain('db-01');
    expect([verdict(FROM_OUTSIDE('vm:db-01')), verdict(FROM_OUTSIDE('vm:api-01'))]).toEqual(['allow', 'deny']);
  });

  test("may unfilter any VM when the manager does not list the cluster's hosts", async () => {
    const { found, verdict } = await after((shop) => [withCluster(shop, false), delete shop.manager.realized[HOSTS]]);
    expect([found.includes('firewall-bypass gold'), verdict(TO_DB)]).toEqual([true, 'may']);
  });

  test('is no finding on a cluster without hosts', async () => {
    const { found } = await after((shop) => {
      withCluster(shop, true);
      shop.put('ClusterSecurityConfiguration', `${CLUSTER}1`, { features: [{ feature: 'DFW', enabled: false }] });
    });
    expect(found).toEqual([]);
  });

  const off = (shop, space) =>
    shop.put('DfwFirewallConfiguration', `${space}/settings/firewall/security`, { enable_firewall: false });

  test("in a project leaves that project's VMs undenied", async () => {
    const { findings, verdict } = await after((shop) => {
      shop.put('Project', PROJECT);
      shop.put('Domain', `${PROJECT}/infra/domains/default`);
      shop.manager.realized[`${PROJECT}/infra/realized-state/virtual-machines`] = [shop.vm('db-01')];
      off(shop, `${PROJECT}/infra`);
    });
    expect(findings).toMatchObject([{ check: 'firewall-bypass', workloads: ['db-01'] }]);
    expect([verdict(FROM_OUTSIDE('vm:db-01')), verdict(FROM_OUTSIDE('vm:api-01'))]).toEqual(['may', 'deny']);
  });

  test('for a site leaves every VM undenied', async () => {
    const { found, verdict } = await after((shop) => off(shop, shop.put('Site', '/global-infra/sites/paris')));
    expect([found, verdict(TO_DB)]).toEqual([['firewall-bypass site paris'], 'may']);
  });
});

describe('a tier-1 gateway', () => {
  const withRules = (locale) => (shop) => {
    shop.put('LocaleServices', `${GATEWAY}/locale-services/default`, locale);
    shop.recorded('tier1_gateway', 'shop').edge_cluster_path = locale.edge_cluster_path ?? '';
    const foot = shop.put('GatewayPolicy', `${DOMAIN}/gateway-policies/foot`, {
      category: 'Default',
      is_default: true,
    });
    shop.putRule(foot, 'default_rule', 2 ** 31 - 1, { is_default: true, scope: [GATEWAY] });
    shop.putRule(foot, 'block', 1, {
      action: 'DROP',
      scope: [GATEWAY],
      destination_groups: ['10.20.0.20'],
      _create_user: 'system',
    });
  };
  const TO_SCANNER = ['203.0.113.7', 'vm:scan-01', 'tcp/22'];
  const isCredited = (answer) => JSON.stringify(answer).includes('/rules/block');

  test('with no edge cluster need not deny by default, and its denies count for nothing', async () => {
    const { found, ask } = await after(withRules({}));
    expect([found, isCredited(ask(...TO_SCANNER))]).toEqual([[], false]);
  });

  test('that lost its edge cluster lost its firewall', async () => {
    const { findings } = await after((shop) => {
      withRules({ edge_cluster_path: `${POINT}/edge-clusters/one` })(shop);
      delete shop.at(`${GATEWAY}/locale-services/default`).edge_cluster_path;
    });
    expect(findings).toMatchObject([{ kind: 'changed', severity: expect.stringMatching(/critical|high/) }]);
  });

  test('with one has a firewall', async () => {
    const { found, ask } = await after(withRules({ edge_cluster_path: `${POINT}/edge-clusters/one` }));
    expect([found, isCredited(ask(...TO_SCANNER))]).toEqual([['deny-by-default default_rule'], true]);
  });
});

describe('an Antrea policy that drops everything', () => {
  const POLICY = `${DOMAIN}/security-policies/pods`;
  const SPAN = `${POLICY}/container-cluster-span`;
  const withPolicy = (shop, fields, rule = {}) => {
    shop.at(DEFAULT_RULE).action = 'ALLOW';
    shop.put('SecurityPolicy', POLICY, { category: 'Emergency', scope: ['ANY'], ...fields });
    shop.putRule(POLICY, 'drop', 1, { action: 'DROP', ...rule });
  };

  test.each([
    ['it says so', (shop) => withPolicy(shop, { target_type: 'ANTREA' })],
    [
      'the tree shows its clusters',
      (shop) => [withPolicy(shop), shop.put('SecurityPolicyContainerCluster', `${SPAN}/one`)],
    ],
    [
      'only its own list shows them',
      (shop) => [withPolicy(shop), Object.assign(shop.manager.realized, { [SPAN]: [{ id: 'one' }] })],
    ],
    [
      'it is narrower, on a manager that has an Antrea cluster',
      (shop) => {
        withPolicy(shop, {}, { services: ['/infra/services/SSH'] });
        Object.assign(shop.manager.realized, {
          [SPAN]: [{ id: 'one' }],
          [`${POINT}/cluster-control-planes`]: [{ id: 'one' }],
        });
      },
    ],
  ])('protects no VM when %s', async (_, change) => {
    const { found, findings, verdict } = await after(change);
    expect([found.includes('deny-by-default Default Layer3 Rule'), verdict(FROM_OUTSIDE('vm:waf-01'))]).toEqual([
      true,
      'allow',
    ]);
    expect(findings.find(({ object }) => object.name === 'drop')).toMatchObject({
      kind: 'unmanaged',
      severity: 'medium',
    });
  });
});

describe('what is not modelled', () => {
  const SECTIONS = '/api/v1/firewall/sections';
  const section =
    (fields = {}) =>
    (shop) => {
      shop.manager.realized[SECTIONS] = [
        { id: 'one', display_name: 'legacy', rule_count: 1, enforced_on: 'VIF', category: 'Default', ...fields },
      ];
    };
  const STIG = { config: { packs: ['nsx-stig'] } };
  const denyControl = ({ controls }) => controls.find(({ id }) => id === 'NDFW-4X-000016').status;

  test.each(['LAYER3', 'LAYER2'])(
    'makes a deny "may", and names a %s section of the Manager API',
    async (section_type) => {
      const report = await after(section({ section_type }), undefined, STIG);
      expect(report.ask(...TO_DB)).toMatchObject({ verdict: 'may' });
      expect(JSON.stringify(report.ask(...TO_DB))).toContain('Manager API section legacy');
      expect([denyControl(report), report.problems]).toEqual(['not-assessed', []]);
      expect(report.warnings).toMatchObject([{ message: expect.stringContaining('Manager API section legacy') }]);
    },
  );

  test('is noticed in state too', async () => {
    const named = await after(
      (shop) => declareAs(shop, 'nsxt_firewall_section', 'legacy', { path: undefined }),
      undefined,
      STIG,
    );
    expect([denyControl(named), denyControl(await new Shop().check(undefined, STIG))]).toEqual([
      'not-assessed',
      'passed',
    ]);
  });

  test.each([
    { category: 'Application' },
    { _create_user: 'nsx_policy' },
    { id: new Shop().at(SHOP).unique_id },
    { is_default: true },
    { rule_count: 0 },
  ])('does not take in a section with %o', async (fields) => {
    const shop = new Shop();
    section(fields)(shop);
    expect((await asking(shop.manager))(...TO_DB).verdict).toBe('deny');
  });

  test.each([
    ['may', 'a-port'],
    ['deny', new Shop().live('Group', 'scanner').unique_id],
  ])('answers %s when the Manager API excludes %s', async (verdict, target_id) => {
    const intercept = ({ url }) =>
      url.pathname.endsWith('/excludelist') ? json({ members: [{ target_id }] }) : undefined;
    expect((await asking(new Shop().manager, intercept))(...TO_DB).verdict).toBe(verdict);
  });

  test.each([
    ['REDIRECT', 'may', undefined],
    ['REDIRECT', 'may', withoutTree],
    ['DO_NOT_REDIRECT', 'allow', undefined],
  ])('lets a rule to %s turn an allow into %s, and leaves a deny', async (action, expected, intercept) => {
    const { verdict, found } = await after((shop) => {
      const policy = shop.put('RedirectionPolicy', `${DOMAIN}/redirection-policies/partner`);
      shop.put('RedirectionRule', `${policy}/rules/inspect`, {
        action,
        destination_groups: [shop.live('Group', 'shop-db').path],
      });
    }, intercept);
    expect([verdict(ALLOWED), verdict(TO_DB), found]).toEqual([expected, 'deny', []]);
  });

  test.each([
    'sections',
    'cluster-configs',
    'host-transport-nodes/state',
    'alarms',
    'system-excluded-virtual-machines',
  ])('takes in %s that could not be read', async (list) => {
    const { problems, verdict } = await after(
      () => {},
      ({ url }) => (url.pathname.endsWith(list) && !url.search ? { status: 500 } : undefined),
    );
    expect([problems.length, verdict(TO_DB)]).toEqual([1, 'may']);
  });
});

describe('a policy that NSX failed to realize', () => {
  const alarmAbout = (source_reference) => (shop) => {
    shop.manager.realized['/infra/realized-state/alarms'] = [
      { id: 'one', source_reference, message: 'Too many rules.' },
    ];
  };
  const status =
    (path, word) =>
    ({ url }) =>
      url.searchParams.get('intent_path') === path ? json({ publish_status: word }) : undefined;

  test.each([
    SHOP,
    `${SHOP}/rules/any`,
    '/infra/realized-state/enforcement-points/default/firewalls/firewall-sections/default.shop',
  ])('is reported by an alarm on %s, and its rules become uncertain', async (reference) => {
    const { findings, verdict } = await after(alarmAbout(reference));
    expect(findings).toMatchObject([
      { check: 'policy-not-enforced', object: { id: SHOP }, detail: expect.stringContaining('Too many rules.') },
    ]);
    expect(verdict(ALLOWED)).toBe('may');
  });

  test('is not reported for an alarm that its status has outlived', async () => {
    expect((await after(alarmAbout(SHOP), status(SHOP, 'REALIZED'))).found).toEqual([]);
  });

  test('is found without an alarm when it was edited last', async () => {
    const edit = (shop) => Object.assign(shop.at(SHARED_POLICY), { _last_modified_time: 2e12 });
    expect((await after(edit, status(SHARED_POLICY, 'ERROR'))).found).toEqual(['policy-not-enforced shared']);
  });
});

test('a host whose configuration failed is reported with its VMs, which are not denied', async () => {
  const { findings, verdict } = await after((shop) => {
    withCluster(shop, true);
    shop.manager.realized[`${HOSTS}/state`] = [
      {
        transport_node_id: 'host-uuid',
        state: 'failed',
        details: [{ failure_message: 'The firewall module is not loaded.' }],
      },
      { transport_node_id: shop.vm('api-01').host_id, state: 'success' },
    ];
  });
  expect(findings).toMatchObject([
    { check: 'policy-not-enforced', title: expect.stringContaining('esx-02'), workloads: ['db-01'] },
  ]);
  expect([verdict(FROM_OUTSIDE('vm:db-01')), verdict(FROM_OUTSIDE('vm:api-01'))]).toEqual(['may', 'deny']);
});
