import { expect, it } from 'vitest';
import { apiServer } from './simulator.ts';
import { checkCluster, service, shop } from './support.ts';
import { stateOf } from './terraform.ts';

const manifestOf = (apiVersion, kind) => ({ apiVersion, kind, namespace: 'shop' });

it.each([
  ['kubernetes_service_v1', { namespace: 'shop' }, /never recorded.*id = "shop\/web"/s],
  ['kubernetes_service_v1', { namespace: 'ops' }, /never made/],
  [
    'kubernetes_manifest',
    manifestOf('v1', 'Service'),
    /never recorded.*id = "apiVersion=v1,kind=Service,namespace=shop,name=web"/s,
  ],
  ['kubernetes_manifest', manifestOf('networking.k8s.io/v1', 'NetworkPolicy'), /never made/],
  ['kubernetes_manifest', manifestOf('apps/v1', 'Deployment'), /no state holds it/],
])('a planned %s at %j, beside the unrecorded service shop/web, reads %s', async (type, place, text) => {
  const { findings } = await checkCluster({
    simulator: apiServer([shop, service()]),
    state: stateOf([shop]),
    request: { plan: [{ address: `${type}.web`, type, name: 'web', place }] },
  });
  const { title, fix } = findings.find(({ kind }) => kind === 'missing');
  expect(`${title} ${fix}`).toMatch(text);
});
