import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { PLUGIN_KINDS } from '../../../lib/platforms/kubernetes/plugin-kinds.ts';
import { driftIn } from '../../support/check.ts';
import { apiServer, failure } from './simulator.ts';
import { app, checkCluster, denyAll, flowsOf, namespace, policy, shop } from './support.ts';
import { stateOf } from './terraform.ts';

const managed = [shop, denyAll];
const debug = policy('debug', { ingress: [{ ports: [{ port: 22 }] }] });
const plugin = (apiVersion, kind, namespace) => ({ apiVersion, kind, metadata: { name: 'x', namespace }, spec: {} });

function checkWith(live, options, meddle = () => undefined) {
  const server = apiServer([...managed, ...live], options);
  const simulator = (request) => meddle(request.url.pathname) ?? server(request);
  return checkCluster({ simulator, state: stateOf(managed), config: { packs: ['pci-dss'] } });
}

const messagesOf = ({ warnings }) => warnings.map(({ message }) => message);
const denials = ({ controls }) => controls.find(({ id }) => id === 'PCI-DSS-1.3.1').status;

describe('a policy of a network plug-in that no state names', () => {
  it.each([
    ['crd.projectcalico.org/v1', 'NetworkPolicy', 'shop', 'Calico NetworkPolicy shop/x'],
    ['projectcalico.org/v3', 'GlobalNetworkPolicy', undefined, 'Calico GlobalNetworkPolicy x'],
    ['cilium.io/v2', 'CiliumNetworkPolicy', 'shop', 'CiliumNetworkPolicy shop/x'],
    ['cilium.io/v2', 'CiliumClusterwideNetworkPolicy', undefined, 'CiliumClusterwideNetworkPolicy x'],
    ['crd.antrea.io/v1alpha1', 'ClusterNetworkPolicy', undefined, 'Antrea ClusterNetworkPolicy x'],
    ['policy.networking.k8s.io/v1alpha1', 'AdminNetworkPolicy', undefined, 'AdminNetworkPolicy x'],
    ['policy.networking.k8s.io/v1alpha1', 'BaselineAdminNetworkPolicy', undefined, 'BaselineAdminNetworkPolicy x'],
    ['policy.networking.k8s.io/v1alpha2', 'ClusterNetworkPolicy', undefined, 'ClusterNetworkPolicy x'],
  ])('makes a verdict "may", and is named: %s %s', async (apiVersion, kind, within, name) => {
    const report = await checkWith([debug, plugin(apiVersion, kind, within)]);
    expect(driftIn(report)).toMatchObject([
      {
        severity: 'critical',
        title: expect.stringContaining('may open ingress'),
        detail: expect.stringContaining(name),
        flows: [{ certain: false }],
      },
    ]);
    expect(messagesOf(report)).toEqual([expect.stringContaining(name)]);
  });

  it('keeps controls from being assessed, and leaves a clean run clean', async () => {
    expect(denials(await checkWith([]))).toBe('evidence');
    const report = await checkWith([plugin('cilium.io/v2', 'CiliumNetworkPolicy', 'shop')]);
    expect([report.status, denials(report)]).toEqual(['clean', 'not-assessed']);
  });

  it('leaves the verdicts of other namespaces certain', async () => {
    const report = await checkWith([debug, plugin('cilium.io/v2', 'CiliumNetworkPolicy', 'kube-system')]);
    expect(flowsOf(driftIn(report)[0])).toEqual(['opened 203.0.113.7 > unlabelled pod in shop tcp/22']);
  });

  it('may be the default deny that a namespace seems to lack, and that a hand-made allow gets past', async () => {
    const allow = policy('allow', { podSelector: app('web'), ingress: [{}] }, { namespace: 'lab' });
    const baseline = plugin('policy.networking.k8s.io/v1alpha1', 'BaselineAdminNetworkPolicy');
    const { findings } = await checkWith([namespace('lab'), allow, baseline]);
    expect(findings.map(({ title }) => title)).toEqual(
      expect.arrayContaining([
        'Namespace lab may have no default deny for ingress',
        'Network policy lab/allow is not in Terraform, and may open ingress',
      ]),
    );
  });
});

describe('looking for them', () => {
  const cilium = { installed: ['cilium.io/v2'] };
  const noDiscovery = (path) => (path === '/apis' ? failure(403, 'Forbidden') : undefined);

  it.each([
    ['a cluster without such kinds', {}],
    ['an older role, on a cluster without such kinds', { hasOldRole: true }],
    ['an older role, where a group has only other kinds', { hasOldRole: true, installed: ['networking.gke.io/v1'] }],
    ['a cluster with the kinds and no such policy', cilium],
    ['a cluster that will not say which kinds it has', cilium, noDiscovery],
  ])('makes no noise on %s', async (_, options, meddle) => {
    const report = await checkWith([debug], options, meddle);
    expect([...report.problems, ...report.warnings]).toEqual([]);
    expect(driftIn(report)[0].flows[0].certain).toBeUndefined();
  });

  it('finds them on a cluster that will not say which kinds it has', async () => {
    const report = await checkWith([plugin('cilium.io/v2', 'CiliumNetworkPolicy', 'shop')], {}, noDiscovery);
    expect(messagesOf(report)).toEqual([expect.stringContaining('CiliumNetworkPolicy shop/x')]);
  });

  it('gives no certainty, and no problem, to an older role that may not list them', async () => {
    const report = await checkWith([debug], { ...cilium, hasOldRole: true });
    expect(report).toMatchObject({ problems: [], findings: [{ flows: [{ certain: false }] }] });
    expect(messagesOf(report)).toEqual([expect.stringContaining('kubernetes-rbac.yaml')]);
    expect(denials(report)).toBe('not-assessed');
  });

  it.each(['/apis', '/apis/cilium.io/v2', '/apis/cilium.io/v2/ciliumnetworkpolicies'])(
    'is a problem when %s fails',
    async (broken) => {
      const report = await checkWith([debug], cilium, (path) => (path === broken ? { status: 500 } : undefined));
      expect(report).toMatchObject({ status: 'incomplete', findings: [{ flows: [{ certain: false }] }] });
    },
  );

  it('is allowed by the shipped role', () => {
    const text = readFileSync(new URL('../../../examples/kubernetes-rbac.yaml', import.meta.url), 'utf8');
    const { rules } = parseAllDocuments(text)[0].toJS();
    const lacking = PLUGIN_KINDS.filter(
      ({ groups, plural }) =>
        !groups.every((group) =>
          rules.some((rule) => rule.apiGroups.includes(group) && rule.resources.includes(plural)),
        ),
    );
    expect(lacking).toEqual([]);
  });
});
