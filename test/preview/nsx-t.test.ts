import { describe, expect, it } from 'vitest';
import { simulateNsx } from '../../lib/demo/nsx-simulator.ts';
import { identified } from '../../lib/preview/identify.ts';
import { planForStack, platformsOf } from '../../lib/run/preview-plan.ts';
import { answering, stateOf } from '../support/resources.ts';
import { Sensitive, UNKNOWN } from './plans.ts';
import {
  COMPUTED,
  DB,
  DOMAIN,
  newRule,
  OPS,
  POLICY,
  previewEdit,
  RDP,
  SHOP,
  SSH,
  shop,
  WEB,
  withPolicies,
} from './shop.ts';
import { changesOf, checksOf, flowsOf, notesOf } from './support.ts';

const DEFAULTS = 'nsxt_policy_predefined_security_policy.default';
const NO_RDP = { id: 'no-rdp', from: 'any', to: 'group:db', service: 'tcp/3389', expect: 'deny' };
const rdp = (fields) => newRule({ name: 'rdp', from: [OPS], to: [DB], services: [RDP] }, fields);
const addRdp = (fields) => (after) => after[SHOP].rule.push(rdp(fields));
const addresses = (...ip_addresses) => [{ ipaddress_expression: [{ ip_addresses }] }];

function withHandMade(rule, policy = POLICY, sequence = 0) {
  const estate = shop();
  if (policy !== POLICY) estate.put('SecurityPolicy', policy, { category: 'Emergency', sequence_number: 1 });
  Object.assign(estate.putRule(policy, rule, sequence), { _create_user: 'alice', _last_modified_user: 'alice' });
  return estate;
}

describe('the plan is laid over the live estate', () => {
  it("says that a rule has no effect under another team's deny", async () => {
    const estate = withHandMade(
      { name: 'block', action: 'DROP', services: [RDP] },
      `${DOMAIN}/security-policies/theirs`,
    );
    const report = await previewEdit(addRdp(), { estate });
    expect(report.planned).toMatchObject([
      { action: 'create', flows: [], detail: expect.stringContaining('no effect') },
    ]);
  });

  it('works out members afresh when tags change', async () => {
    const report = await previewEdit((after) =>
      after['nsxt_policy_vm_tags.web_01'].tag.push({ scope: 'role', tag: 'db' }),
    );
    expect(changesOf(report)).toEqual(['update web-01']);
    expect(flowsOf(report)).toContain('opened 10.9.0.1 > web-01 tcp/22');
  });

  it("clears a VM's tags when their resource is destroyed", async () => {
    const report = await previewEdit((after) => delete after['nsxt_policy_vm_tags.web_01']);
    expect(flowsOf(report)).toEqual(['closed web-01 > db-01 tcp/443']);
  });

  it('takes a VM that the plan makes for a workload with no address', async () => {
    const tags = { id: UNKNOWN, instance_id: UNKNOWN, port: [], tag: [{ scope: 'role', tag: 'web' }] };
    const report = await previewEdit((after) => Object.assign(after, { 'nsxt_policy_vm_tags.new': tags }));
    expect(report.problems).toEqual([]);
    expect(flowsOf(report)).toEqual([expect.stringMatching(/^opened .*new VM.* > db-01 tcp\/443/)]);
  });

  it('shows no traffic where a policy only takes the place of its like', async () => {
    const report = await previewEdit((after) => {
      after['nsxt_policy_security_policy.other'] = {
        ...after[SHOP],
        ...COMPUTED,
        rule: after[SHOP].rule.map((rule) => ({ ...rule, ...COMPUTED })),
      };
      delete after[SHOP];
    });
    expect(changesOf(report)).toHaveLength(6);
    expect(report).toMatchObject({ status: 'clean' });
    expect(flowsOf(report)).toEqual([]);
  });

  it('is certain of a rule that goes together with its group', async () => {
    const report = await previewEdit((after) => {
      after[SHOP].rule.pop();
      delete after['nsxt_policy_group.ops'];
    });
    expect(flowsOf(report)).toEqual(['closed 10.9.0.1 > db-01 tcp/22']);
  });

  it('gives each of two edited groups its own traffic', async () => {
    const estate = shop();
    const partners = estate.addressGroup('partners', '10.8.0.0/24');
    estate.policy({
      name: 'more',
      category: 'Application',
      sequence: 20,
      rules: [{ name: 'rdp', from: [OPS, partners], to: [DB], services: [RDP] }],
    });
    const edit = (after) => {
      after['nsxt_policy_group.ops'].criteria = addresses('10.9.0.0/23');
      after['nsxt_policy_group.partners'].criteria = addresses('10.8.0.0/23');
    };
    const { planned } = await previewEdit(edit, { estate });
    const flows = planned.map((change) => [change.object.name, flowsOf({ planned: [change] }).sort()]);
    expect(Object.fromEntries(flows)).toEqual({
      ops: ['opened 10.9.1.1 > db-01 tcp/22', 'opened 10.9.1.1 > db-01 tcp/3389'],
      partners: ['opened 10.8.1.1 > db-01 tcp/3389'],
    });
  });

  it('does not take what the manager said of the old group', async () => {
    const estate = shop();
    const onPods = (value) => ({ member_type: 'Pod', key: 'Tag', operator: 'EQUALS', value });
    const [recorded] = estate.states()[0].resources.find(({ name }) => name === 'ops').instances;
    recorded.attributes.criteria = [{ condition: [onPods('app|old')] }];
    estate.manager.objects.get(OPS).expression = [{ resource_type: 'Condition', ...onPods('app|old') }];
    estate.manager.realized = {
      [`${OPS}/members/virtual-machines`]: [],
      [`${OPS}/members/ip-addresses`]: ['10.244.0.9'],
    };
    const edit = (after) => after['nsxt_policy_group.ops'].criteria.splice(0, 1, { condition: [onPods('app|new')] });
    const flows = flowsOf(await previewEdit(edit, { estate }));
    expect(flows).toEqual(
      expect.arrayContaining(['opened 203.0.113.7 > db-01 tcp/22?', 'closed 10.244.0.9 > db-01 tcp/22?']),
    );
  });

  it('says so when the plan is stale', async () => {
    const estate = shop();
    estate.manager.objects.get(`${POLICY}/rules/web-to-db`).services = [SSH];
    const report = await previewEdit(addRdp(), { estate });
    expect(notesOf(report)).toMatch(/stale.*web-to-db has another services/);
  });

  it('treats numbers that do not ascend as an unknown order', async () => {
    const deny = newRule(
      { name: 'no-ops', action: 'DROP', from: [OPS], to: [DB], services: [SSH] },
      { sequence_number: 1 },
    );
    const report = await previewEdit((after) => after[SHOP].rule.push(deny));
    expect(flowsOf(report)).toEqual(['closed 10.9.0.1 > db-01 tcp/22?']);
  });
});

describe('findings', () => {
  it('are what the apply newly breaks, and waivers apply', async () => {
    const policies = withPolicies({ flows: [NO_RDP] });
    expect(await previewEdit(addRdp(), policies)).toMatchObject({
      status: 'findings',
      findings: [{ check: 'no-rdp', address: SHOP, state: expect.stringContaining('main.tfstate') }],
    });
    const waivers = { waivers: [{ check: 'no-rdp', reason: 'Migration', expires: '2099-01-01' }] };
    const waived = {
      config: { ...policies.config, waivers: 'waivers.yaml' },
      files: { ...policies.files, 'waivers.yaml': waivers },
    };
    expect(await previewEdit(addRdp(), waived)).toMatchObject({ status: 'clean', findings: [{ waived: {} }] });
  });

  describe('that are there already', () => {
    const options = withPolicies({ flows: [{ ...NO_RDP, id: 'no-ssh', service: 'tcp/22' }] });
    const editRule = (fields) => (after) => Object.assign(after[SHOP].rule[1], fields);

    it.each([{ description: 'new' }, { source_groups: ['10.9.0.0/25'] }, { services: [SSH, RDP] }])(
      'do not block %o',
      async (fields) => {
        expect(await previewEdit(editRule(fields), options)).toMatchObject({
          status: 'clean',
          findings: [],
          resolved: [],
        });
      },
    );

    it('block a change that makes them worse', async () => {
      const { findings } = await previewEdit(editRule({ source_groups: [OPS, WEB] }), options);
      expect(findings).toMatchObject([{ check: 'no-ssh', detail: expect.stringContaining('worse') }]);
    });

    it('are resolved by a change that cures them', async () => {
      const { resolved } = await previewEdit((after) => after[SHOP].rule.pop(), options);
      expect(resolved).toMatchObject([{ title: expect.stringContaining('no-ssh') }]);
    });
  });

  it('are not escaped by renaming the group that a flow names', async () => {
    const edit = (after) => addRdp()(after) && Object.assign(after['nsxt_policy_group.db'], { display_name: 'data' });
    const estate = shop();
    estate.manager.objects.get(DB).display_name = 'databases';
    const before = (resources) => Object.assign(resources['nsxt_policy_group.db'], { display_name: 'databases' });
    const report = await previewEdit(edit, {
      estate,
      before,
      ...withPolicies({ flows: [{ ...NO_RDP, to: 'group:databases' }] }),
    });
    expect([report.status, notesOf(report)]).toEqual([
      'incomplete',
      expect.stringContaining('no-rdp will match nothing'),
    ]);
  });

  it('count drift that the apply puts back as resolved', async () => {
    const estate = shop();
    estate.manager.objects.get(OPS).expression[0].ip_addresses = ['0.0.0.0/0'];
    const before = (resources) =>
      Object.assign(resources['nsxt_policy_group.ops'], { criteria: addresses('0.0.0.0/0') });
    const edit = (after) => Object.assign(after['nsxt_policy_group.ops'], { criteria: addresses('10.9.0.0/24') });
    const report = await previewEdit(edit, { estate: shopWithState(estate), before });
    expect(report).toMatchObject({ status: 'clean', resolved: [{ title: expect.stringContaining('Group ops') }] });
  });

  it('name a hand-made deny that goes with its policy', async () => {
    const estate = withHandMade({ name: 'stop', action: 'DROP', from: ['10.9.0.9'] });
    const report = await previewEdit((after) => delete after[SHOP], { estate });
    expect(report.findings).toMatchObject([
      { check: 'removes-hand-made-deny', severity: 'low', changedBy: { user: 'alice' } },
    ]);
  });

  it.each([
    ['destroyed', (after) => delete after[DEFAULTS]],
    ['left without its block', (after) => after[DEFAULTS].default_rule.pop()],
  ])('name a default rule whose resource is %s', async (_, edit) => {
    const report = await previewEdit(edit);
    expect(report.findings[0]).toMatchObject({ check: 'destroy-opens-firewall', severity: 'critical' });
    expect(report.findings.slice(1).map(({ check, cause }) => [check, cause])).toEqual([
      ['deny-by-default', report.findings[0].id],
    ]);
    expect(flowsOf(report)[0]).toMatch(/^opened 203\.0\.113\.7 > \S+ \S+[^?]$/);
  });

  it("name a destroy that switches a cluster's firewall off", async () => {
    const config = {
      id: 'c1',
      cluster_id: 'c1',
      dfw_enabled: true,
      path: '/infra/settings/security/cluster-configs/c1',
    };
    const before = (resources) => Object.assign(resources, { 'nsxt_policy_cluster_security_config.one': config });
    expect(checksOf(await previewEdit(() => {}, { before }))).toContain('destroy-opens-firewall');
  });
});

/** The blueprint shares one list of addresses between its manager and its state. */
function shopWithState({ manager }) {
  return { manager, states: () => shop().states() };
}

describe('an unknown', () => {
  it('action is tried both ways, within what is known of the rule', async () => {
    const rule = newRule({ name: 'either', from: [OPS], to: [DB], services: [SSH, RDP] }, { action: UNKNOWN });
    const report = await previewEdit((after) => after[SHOP].rule.unshift(rule));
    expect(flowsOf(report).sort()).toEqual(['closed 10.9.0.1 > db-01 tcp/22?', 'opened 10.9.0.1 > db-01 tcp/3389?']);
  });

  it('list of rules may do anything', async () => {
    const report = await previewEdit((after) => Object.assign(after[SHOP], { rule: UNKNOWN }));
    expect(flowsOf(report).filter((flow) => !flow.endsWith('?'))).toEqual([]);
    expect(flowsOf(report).join()).toMatch(/opened 203\.0\.113\.7.*closed/);
    expect(checksOf(report)).toContain('deny-by-default');
  });

  it('list of addresses makes its group hold anything, or nothing', async () => {
    const report = await previewEdit((after) =>
      Object.assign(after['nsxt_policy_group.ops'], {
        criteria: [{ ipaddress_expression: [{ ip_addresses: UNKNOWN }] }],
      }),
    );
    expect(flowsOf(report)).toEqual(
      expect.arrayContaining(['opened 203.0.113.7 > db-01 tcp/22?', 'closed 10.9.0.1 > db-01 tcp/22?']),
    );
  });

  it('label decides nothing', async () => {
    expect(flowsOf(await previewEdit(addRdp({ description: UNKNOWN })))).toEqual(['opened 10.9.0.1 > db-01 tcp/3389']);
  });

  it.each([
    ['tag', 'nsxt_policy_vm_tags.web_01'],
    ['category', SHOP],
    ['sequence_number', SHOP],
  ])('%s cannot be bounded, so the preview is incomplete', async (field, address) => {
    const report = await previewEdit((after) => Object.assign(after[address], { [field]: UNKNOWN }));
    expect(report).toMatchObject({
      status: 'incomplete',
      planned: [],
      unchecked: [{ type: address.split('.')[0], count: 1 }],
    });
    expect(notesOf(report)).toContain(`Its ${field} is not known`);
  });

  it('field makes a check that rests on it say "may", and no other', async () => {
    const check = (id, require) => ({
      id,
      on: 'firewall-rule',
      where: 'rule.name == "rdp"',
      require,
      severity: 'high',
    });
    const checks = [
      check('narrow', '!rule.any_source'),
      check('named', '"ops" in rule.sources'),
      check('allows', 'rule.action == "allow"'),
    ];
    const { findings } = await previewEdit(addRdp({ source_groups: UNKNOWN }), withPolicies({ checks }));
    expect(findings.map(({ title }) => title).sort()).toEqual([
      expect.stringContaining('may fail named'),
      expect.stringContaining('may fail narrow'),
    ]);
  });

  it('policy_path that names one new policy is certain', async () => {
    const [policy, rule] = ['nsxt_policy_parent_security_policy.new', 'nsxt_policy_security_policy_rule.rdp'];
    const edit = (after) => {
      after[policy] = {
        ...COMPUTED,
        display_name: 'new',
        domain: 'default',
        category: 'Application',
        sequence_number: 5,
        tcp_strict: UNKNOWN,
      };
      after[rule] = rdp({ ...COMPUTED, policy_path: UNKNOWN, sequence_number: 1 });
    };
    const mentioning = (plan) => {
      plan.changes.find(({ address }) => address === rule).mentions.policy_path = [`${policy}.path`];
      return plan;
    };
    expect((await previewEdit(edit)).status).toBe('incomplete');
    const report = await previewEdit(edit, {
      refine: async (plan) => identified(mentioning(plan), await platformsOf(plan.changes)),
    });
    expect(flowsOf(report)).toEqual(['opened 10.9.0.1 > db-01 tcp/3389']);
    expect(report.status).toBe('clean');
  });
});

describe('a change that cannot be judged', () => {
  it('for want of the firewall is no "opens nothing", even in a state that has no rules yet', async () => {
    const estate = shop();
    const { simulator } = simulateNsx(estate.manager);
    const report = await previewEdit(
      (after) => Object.assign(after['nsxt_policy_group.ops'], { criteria: addresses('0.0.0.0/0') }),
      {
        simulator: answering(/firewall\/security/, { status: 403 })(simulator),
        files: { 'new.tfstate': stateOf({}) },
        request: { states: ['new.tfstate'] },
      },
    );
    expect([report.status, notesOf(report)]).toEqual(['incomplete', expect.stringContaining('Could not read')]);
  });

  const adding = (address) =>
    previewEdit((after) => Object.assign(after, { [address]: { ...COMPUTED, display_name: 'x' } }));

  it.each([
    ['nsxt_policy_ip_pool', 'clean'],
    ['aws_s3_bucket', 'clean'],
    ['nsxt_firewall_section', 'incomplete'],
    ['kubernetes_network_policy_v1', 'incomplete'],
  ])('of a %s is unchecked, and the preview %s', async (type, status) => {
    expect(await adding(`${type}.x`)).toMatchObject({ status, planned: [], unchecked: [{ type, count: 1 }] });
  });
});

describe.each([false, true])('a sensitive value, sent to the stack: %s', (isSent) => {
  it('reaches no output', async () => {
    const secrets = { source_groups: new Sensitive(['198.51.100.77/32']), notes: new Sensitive('marker-secret') };
    const edit = (after) => {
      Object.assign(after[SHOP].rule[1], secrets);
      after[SHOP].description = 'holds marker-secret unmarked';
    };
    const refine = async (plan) => {
      expect(JSON.stringify(await planForStack(plan))).not.toMatch(/marker|198\.51/);
      return plan;
    };
    const report = await previewEdit(edit, { isSent, refine });
    expect(JSON.stringify(report)).not.toMatch(/marker|198\.51/);
    expect(flowsOf(report)).toContain(
      isSent ? 'opened 203.0.113.7 > db-01 tcp/22?' : 'opened (sensitive) > db-01 tcp/22',
    );
  });

  it('that stays as it is makes no doubt', async () => {
    const hide = (resources) => Object.assign(resources[SHOP].rule[1], { source_groups: new Sensitive([OPS]) });
    const report = await previewEdit((after) => hide(after) && addRdp({ source_groups: [WEB] })(after), {
      isSent,
      before: hide,
    });
    expect(flowsOf(report)).toEqual(['opened web-01 > db-01 tcp/3389']);
  });
});
