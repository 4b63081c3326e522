import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasShared, SHARED } from '../../support/check.ts';
import { brief, flowsOf, isTree, Shop, withoutTree } from './shop.ts';

const FOLDER = join(SHARED, 'platforms/nsx-t/cases/shop');
const read = (name) => JSON.parse(readFileSync(join(FOLDER, name), 'utf8'));

/** Each case's findings that the clean shop lacks, and a flow that one of them must show. */
const CASES = {
  'rule-deleted': [['missing nsxt_policy_security_policy_rule.dns'], /^closed .* > 10.0.0.53 udp\/53/],
  'source-widened': [
    ['changed nsxt_policy_security_policy.shop rule[2].source_groups'],
    /^opened .* > db-01 tcp\/5432/,
  ],
  'inline-rule-added': [['changed nsxt_policy_security_policy.shop rule[3]'], /^opened 192.0.2.\d+ > db-01/],
  'sibling-rule-added': [['unmanaged support'], /^opened .* tcp\/3389/],
  'nat-source-cleared': [['changed nsxt_policy_nat_rule.outbound source_networks']],
  'scope-operator': [
    [
      'changed module.tier["api"].nsxt_policy_group.members criteria.condition',
      'dead-rule api-to-db',
      'dead-rule web-to-api',
    ],
    /^closed api-01 > db-01 tcp\/5432/,
  ],
  'policy-opened': [
    ['changed nsxt_policy_security_policy.shop connectivity_preference', 'deny-by-default shop'],
    /^opened /,
  ],
  'stranger-tagged': [['stray-tag shop-api'], /^opened waf-01 > db-01 tcp\/5432/],
  'exclusion-swapped': [
    ['firewall-bypass shop-web', 'missing nsxt_policy_firewall_exclude_list_member.scanner', 'unmanaged shop-web'],
    /^opened .* > web-01/,
  ],
  'gateway-firewall-off': [
    ['changed nsxt_policy_tier1_gateway.shop enable_firewall', 'firewall-bypass shop'],
    /^opened db-01 > /,
  ],
  'default-narrowed': [
    [
      'changed nsxt_policy_predefined_security_policy.default default_rule[0].scope',
      'deny-by-default Default Layer3 Rule',
    ],
    /^opened /,
  ],
  harmless: [[]],
};

describe.skipIf(!hasShared)('the reference cases (skipped without the shared folder)', () => {
  test('are all listed here', () => {
    expect(readdirSync(join(FOLDER, 'drift')).sort()).toEqual(
      Object.keys(CASES)
        .map((name) => `${name}.json`)
        .sort(),
    );
  });

  describe.each([
    ['the tree', undefined],
    ['lists', withoutTree],
  ])('read from %s', (_, intercept) => {
    test.each(Object.entries(CASES))('%s', async (name, [expected, flow]) => {
      const shop = new Shop();
      const before = (await shop.check(intercept)).findings.map(({ id }) => id);
      const { objects, vms } = read(`drift/${name}.json`);
      for (const [path, body] of Object.entries(objects)) {
        if (body) shop.manager.objects.set(path, body);
        else shop.remove(path);
      }
      for (const vm of vms) Object.assign(shop.vm(vm.display_name), vm);

      const { findings, problems, warnings } = await shop.check(intercept);
      const added = findings.filter(({ id }) => !before.includes(id));
      expect(problems).toEqual([]);
      expect(warnings).toEqual([]);
      expect(added.map(brief).sort()).toEqual(expected);
      if (flow) expect(added.flatMap(flowsOf)).toContainEqual(expect.stringMatching(flow));
    });
  });

  test.each([true, false])('the recorded replies themselves are clean (tree: %s)', async (hasTree) => {
    const routes = read('live/routes.json');
    const report = await new Shop().check((request) => {
      const { pathname, search } = request.url;
      if (request.method === 'POST') return undefined;
      const file = isTree(request) && !hasTree ? undefined : (routes[pathname + search] ?? routes[pathname]);
      return file ? { body: JSON.stringify(read(`live/${file}`)) } : { status: 404 };
    });
    expect(report).toMatchObject({
      status: 'clean',
      findings: [],
      warnings: [],
      unchecked: [],
      targets: [{ checked: 25 }],
    });
  });
});
