import { describe, expect, it } from 'vitest';
import { nightly } from '../../support/nights.ts';
import { apiServer, TOKEN } from './simulator.ts';
import { app, denyAll, flowsOf, namespace, policy, service, shop } from './support.ts';
import { stateOf } from './terraform.ts';

const web = (...from) => policy('web', { podSelector: app('web'), ingress: [{ from, ports: [{ port: 443 }] }] });
const trusted = { namespaceSelector: { matchLabels: { trusted: 'yes' } } };
const managed = [shop, denyAll, web(trusted)];
const owned = { ownerReferences: [{ kind: 'Operator' }] };
const operators = (cidr) => policy('agent', { ingress: [{ from: [{ ipBlock: { cidr } }] }] }, owned);
const writtenBy = (manager) => ({ managedFields: [{ manager, time: '2027-01-01T00:00:00Z' }] });
const cilium = (spec, manager = 'kubectl-edit') => ({
  apiVersion: 'cilium.io/v2',
  kind: 'CiliumNetworkPolicy',
  metadata: { name: 'edge', namespace: 'shop', ...writtenBy(manager) },
  spec: { endpointSelector: {}, ...spec },
});
const from = (entity) => ({ ingress: [{ fromEntities: [entity] }] });

async function cluster() {
  const night = await nightly('kubernetes', { token: TOKEN });
  return (others, { inState = managed, ...options } = {}) =>
    night(apiServer([...inState, ...others], { installed: ['cilium.io/v2'], ...options }), stateOf(inState));
}

describe('a change since the last run', () => {
  const MAY = 'opened any peer > a pod in shop any?';

  it.each([
    [
      "a controller's policy",
      [operators('10.0.0.0/8')],
      [operators('0.0.0.0/0')],
      'opened 203.0.113.7 > unlabelled pod in shop tcp/22',
    ],
    [
      "a system namespace's label",
      [namespace('kube-system')],
      [namespace('kube-system', { labels: { trusted: 'yes' } })],
      'opened unlabelled pod in kube-system > pod app=web in shop tcp/443',
    ],
    [
      "a controller's service",
      [service({}, owned)],
      [service({ type: 'LoadBalancer' }, owned)],
      'opened 203.0.113.7 > shop/web tcp/443?',
    ],
    ["a plug-in's policy that was made", [], [cilium(from('world'))], MAY],
    ['one that was edited', [cilium(from('cluster'))], [cilium(from('world'))], MAY],
    ['one that was deleted', [cilium({})], [], MAY],
  ])('is a finding until it is undone: %s', async (_, before, after, flow) => {
    const night = await cluster();
    expect((await night(before)).findings).toEqual([]);
    for (const history of ['new', 'ongoing']) {
      const { findings, problems } = await night(after);
      const opened = findings.filter(({ kind }) => kind !== 'policy');
      expect([problems, opened.map((finding) => [finding.history, ...flowsOf(finding)])]).toEqual([
        [],
        [[history, flow]],
      ]);
    }
    expect((await night(before)).findings).toEqual([]);
  });

  it.each([
    ['an apply', [[]], [[], { inState: [shop, denyAll, web({ ipBlock: { cidr: '0.0.0.0/0' } }), service()] }]],
    ["an apply of a plug-in's policy", [[]], [[cilium(from('world'), 'Terraform')]]],
    [
      "a plug-in's new policy that only denies",
      [[]],
      [[cilium({ ingress: [{}], ingressDeny: [{ fromEntities: ['world'] }] })]],
    ],
    ['a role that may now list them', [[cilium(from('world'))], { hasOldRole: true }], [[cilium(from('world'))]]],
    ['a role that no longer may', [[cilium(from('world'))]], [[cilium(from('world'))], { hasOldRole: true }]],
  ])('is none: %s', async (_, before, after) => {
    const night = await cluster();
    await night(...before);
    expect(await night(...after)).toMatchObject({ findings: [], problems: [] });
  });
});
