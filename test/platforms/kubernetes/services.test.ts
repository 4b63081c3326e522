import { describe, expect, it } from 'vitest';
import { driftIn } from '../../support/check.ts';
import { apiServer } from './simulator.ts';
import { checkCluster, compare, denyAll, flowsOf, namespace, policy, service, shop, summaryOf } from './support.ts';
import { stateOf } from './terraform.ts';

const ports = [{ protocol: 'TCP', port: 443, nodePort: 30443 }];
const balancer = (spec, metadata) => service({ type: 'LoadBalancer', ports, ...spec }, metadata);
const office = { loadBalancerSourceRanges: ['10.1.0.0/16'] };
const annotatedOffice = { annotations: { 'service.beta.kubernetes.io/load-balancer-source-ranges': '10.1.0.0/16' } };
const internal = { annotations: { 'service.beta.kubernetes.io/aws-load-balancer-scheme': 'internal' } };
const externalName = (name) => ({ ...service(), spec: { type: 'ExternalName', externalName: name } });

describe('a changed service', () => {
  it.each([
    ['becomes a load balancer', service(), balancer(), 'critical type', ['opened 203.0.113.7 > shop/web tcp/443']],
    [
      'becomes a node port',
      service(),
      service({ type: 'NodePort', ports }),
      'high type',
      ['opened 10.0.0.1 > any node, for shop/web tcp/30443?'],
    ],
    [
      'gains a private external IP',
      service(),
      service({ externalIPs: ['10.9.9.9'] }),
      'high external_ips',
      ['opened 10.0.0.1 > shop/web 10.9.9.9 tcp/443'],
    ],
    [
      'widens its ranges inside',
      balancer(office),
      balancer({ loadBalancerSourceRanges: ['10.0.0.0/8'] }),
      'high load_balancer_source_ranges',
      ['opened 10.0.0.1 > shop/web tcp/443'],
    ],
    [
      'narrows its ranges',
      balancer(),
      balancer(office),
      'medium load_balancer_source_ranges',
      ['closed 203.0.113.7 > shop/web tcp/443'],
    ],
    [
      'stops being internal',
      balancer({}, internal),
      balancer(),
      'critical annotations["service.beta.kubernetes.io/aws-load-balancer-scheme"]',
      ['opened 203.0.113.7 > shop/web tcp/443'],
    ],
    [
      'exposes another port',
      balancer(),
      balancer({ ports: [...ports, { port: 22, nodePort: 30022 }] }),
      'critical port["tcp/22"]',
      ['opened 203.0.113.7 > shop/web tcp/22'],
    ],
    [
      'exposes other pods',
      balancer(),
      balancer({ selector: { app: 'db' } }),
      'critical selector.app',
      ['opened 203.0.113.7 > shop/web tcp/443'],
    ],
    [
      'moves to the next revision of its pods',
      balancer({ selector: { app: 'web', 'rollouts-pod-template-hash': 'a' } }),
      balancer({ selector: { app: 'web', 'rollouts-pod-template-hash': 'b' } }),
      'medium selector.rollouts-pod-template-hash',
      [],
    ],
    [
      'gets ranges in the field, which outrank its annotation',
      balancer({}, annotatedOffice),
      balancer({ loadBalancerSourceRanges: ['0.0.0.0/0'] }, annotatedOffice),
      'critical load_balancer_source_ranges',
      ['opened 203.0.113.7 > shop/web tcp/443'],
    ],
    ['exposes fewer pods', balancer(), balancer({ selector: { app: 'web', v: '2' } }), 'medium selector.v', []],
    [
      'exposes another port of its pods',
      balancer(),
      balancer({ ports: [{ ...ports[0], targetPort: 22 }] }),
      'critical port["tcp/443"]',
      ['opened 203.0.113.7 > shop/web tcp/443'],
    ],
    [
      'leads to another port',
      service(),
      service({ ports: [{ port: 443, targetPort: 22 }] }),
      'medium port["tcp/443"]',
      [],
    ],
    [
      'gains what its provider never reads',
      service(),
      service({ trafficDistribution: 'PreferClose' }),
      'medium traffic_distribution',
      [],
    ],
    [
      'is taken from kube-proxy by a hidden label',
      service(),
      service({}, { labels: { 'service.kubernetes.io/service-proxy-name': 'x' } }),
      'medium labels["service.kubernetes.io/service-proxy-name"]',
      [],
    ],
    [
      'is made again with another address',
      service({ clusterIP: '10.96.0.5' }, { uid: 'a' }),
      service({ clusterIP: '10.96.0.6' }, { uid: 'b' }),
      'low uid cluster_ip',
      [],
    ],
  ])('%s', async (_, before, after, summary, flows) => {
    const findings = driftIn(await compare([shop, before], [shop, after]));
    expect(summaryOf(findings)).toEqual({ 'shop/web': `changed ${summary}` });
    expect(flowsOf(findings[0])).toEqual(flows);
  });

  it('is not said to be reachable for certain where policies have a say', async () => {
    const [finding] = driftIn(await compare([shop, denyAll, service()], [shop, denyAll, balancer()]));
    expect(finding).toMatchObject({ severity: 'critical', flows: [{ certain: false }] });
  });
});

describe('no drift', () => {
  const defaults = {
    ports: [{ protocol: 'TCP', port: 443, targetPort: 443, appProtocol: 'https' }],
    clusterIP: '10.96.0.5',
    ipFamilies: ['IPv4'],
    internalTrafficPolicy: 'Local',
    sessionAffinity: 'None',
  };
  const status = (value) => ({ annotations: { 'cloud.google.com/neg-status': value } });
  it.each([
    [
      'an ExternalName without ports, in any letter case',
      externalName('db.example.com'),
      externalName('DB.example.com'),
    ],
    ['defaults, and attributes that an old provider lacks', service(), service(defaults)],
    ["a controller's annotation", service(), service({}, { annotations: { 'cloud.google.com/neg': '{}' } })],
    ["a controller's status that a refresh recorded", service({}, status('1')), service({}, status('2'))],
  ])('%s', async (_, before, after) => {
    const report = await compare([shop, before], [shop, after]);
    expect([...report.problems, ...driftIn(report)]).toEqual([]);
  });
});

describe('an object that no state holds', () => {
  const system = { namespace: 'kube-system' };
  it.each([
    ['a plain service is info', service(), { 'shop/web': 'unmanaged info' }],
    ['a load balancer is critical', balancer(), { 'shop/web': 'unmanaged critical' }],
    ['so is one in a system namespace', balancer({}, system), { 'kube-system/web': 'unmanaged critical' }],
    ['a namespace is info', namespace('lab'), { lab: 'unmanaged info' }],
    ["the cluster's own service is left out", service({}, system), {}],
    ["the cluster's own policy is left out", policy('agent', {}, system), {}],
    ["a controller's service is left out", service({}, { ownerReferences: [{ kind: 'Prometheus' }] }), {}],
    [
      'a policy that kubectl put in a system namespace is reported',
      policy('x', {}, { ...system, managedFields: [{ manager: 'kubectl-create' }] }),
      { 'kube-system/x': 'unmanaged medium' },
    ],
  ])('%s', async (_, object, expected) => {
    expect(summaryOf(driftIn(await compare([shop], [shop, namespace('kube-system'), object])))).toEqual(expected);
  });

  it.each([
    ['alone wrote it', [['helm', 2]], []],
    [
      'made it, and someone edited it since',
      [
        ['helm', 1],
        ['kubectl-edit', 2],
      ],
      [],
    ],
    [
      'only edited it',
      [
        ['kubectl-create', 1],
        ['helm', 2],
      ],
      ['unmanaged'],
    ],
  ])("is another system's only if that made it: Helm %s", async (_, writes, kinds) => {
    const managedFields = writes.map(([manager, day]) => ({ manager, time: `2027-01-0${day}T00:00:00Z` }));
    const simulator = apiServer([shop, service({}, { creationTimestamp: '2027-01-01T00:00:00Z', managedFields })]);
    const target = { managedElsewhere: { creators: ['helm'] } };
    const report = await checkCluster({ simulator, state: stateOf([shop]), target });
    expect(driftIn(report).map(({ kind }) => kind)).toEqual(kinds);
  });

  it('is left out when a data source names it', async () => {
    const source = {
      mode: 'data',
      type: 'kubernetes_service_v1',
      name: 'web',
      attributes: { metadata: [service().metadata] },
    };
    expect(driftIn(await compare([shop], [shop, service()], [source]))).toEqual([]);
  });
});
