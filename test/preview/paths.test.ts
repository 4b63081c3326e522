import { expect, it } from 'vitest';
import { UNKNOWN } from './plans.ts';
import { COMPUTED, DB, DOMAIN, newRule, previewEdit, RDP, SHOP, shop, withPolicies } from './shop.ts';
import { checksOf, flowsOf, notesOf } from './support.ts';

const CORE = '/infra/tier-0s/core';

/** The shop behind a tier-0 whose firewall drops everything. */
function behindGateway() {
  const estate = shop();
  estate.put('Tier0', CORE, { ha_mode: 'ACTIVE_STANDBY' });
  estate.put('LocaleServices', `${CORE}/locale-services/default`, { edge_cluster_path: '/infra/sites/default/one' });
  estate.put('Segment', '/infra/segments/shop', {
    connectivity_path: CORE,
    subnets: [{ gateway_address: '10.0.0.1/16' }],
  });
  const policy = `${DOMAIN}/gateway-policies/Policy_Default_Infra-tier0-core`;
  estate.put('GatewayPolicy', policy, { category: 'Default', is_default: true });
  const drop = estate.putRule(policy, { name: 'default_rule', action: 'DROP', scope: [CORE] }, 2 ** 31 - 1);
  drop.is_default = true;
  return estate;
}

const allowRdp = (after) => after[SHOP].rule.push(newRule({ name: 'rdp', to: [DB], services: [RDP] }));
const publish = (fields) => (after) => {
  const networks = { destination_networks: ['198.51.100.25'], translated_networks: ['10.0.3.11'] };
  const rule = { display_name: 'publish', gateway_path: CORE, action: 'DNAT', firewall_match: 'BYPASS', ...networks };
  after['nsxt_policy_nat_rule.publish'] = { ...COMPUTED, ...rule, enabled: true, ...fields };
};
const previewOf = (...edits) =>
  previewEdit((after) => edits.map((edit) => edit(after)), {
    estate: behindGateway(),
    ...withPolicies({
      flows: [{ id: 'no-rdp-in', from: 'outside', to: 'group:db', service: 'tcp/3389', expect: 'deny' }],
    }),
  });

it('says that the gateway still stops what a distributed rule opens', async () => {
  const report = await previewOf(allowRdp);
  expect(report).toMatchObject({ status: 'clean', planned: [{ severity: 'high' }] });
  expect(report.planned[0].flows[0]).toMatchObject({ between: { from: 'outside' }, stoppedByName: 'default_rule' });
});

it('follows the outside in through a NAT rule and a distributed rule of the same plan', async () => {
  const report = await previewOf(allowRdp, publish());
  const inbound = report.planned.map(({ severity, flows }) => [severity, flows.find(({ via }) => via)?.via]);
  expect(inbound).toEqual([0, 1].map(() => ['critical', '198.51.100.25']));
  expect(flowsOf(report)).toContain('opened 203.0.113.7 > db-01 tcp/3389');
  expect(checksOf(report)).toContain('no-rdp-in');
});

it('is incomplete when where a NAT rule leads is not known', async () => {
  const report = await previewOf(publish({ translated_networks: UNKNOWN }));
  expect(report).toMatchObject({ status: 'incomplete', unchecked: [{ type: 'nsxt_policy_nat_rule' }] });
  expect(notesOf(report)).toContain('translated_networks');
});
