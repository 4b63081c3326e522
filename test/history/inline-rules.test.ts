import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { simulateNsx } from '../../lib/demo/nsx-simulator.ts';
import { credentials, DOMAIN, GATEWAY, SHOP, Shop } from '../platforms/nsx-t/shop.ts';
import { checkFolder, driftIn, folderWith, serving, targetFor } from '../support/check.ts';

/** The shop on NSX-T, whose policy holds its rules inline. */
async function nightly() {
  const shop = new Shop();
  let manager = simulateNsx(shop.manager);
  const { url } = await serving((request) => manager.simulator(request));
  const config = { targets: [targetFor('nsx-t', url, credentials)], reports: 'reports' };
  const folder = await folderWith({ 'driftwall.yaml': stringify(config) });
  async function check() {
    manager = simulateNsx(shop.manager);
    await writeFile(join(folder, 'main.tfstate'), JSON.stringify(shop.state));
    const { report } = await checkFolder(folder, credentials);
    expect(report.problems).toEqual([]);
    return { drift: driftIn(report), resolved: report.resolved.map(({ id }) => id) };
  }
  return { shop, check, recorded: shop.recorded('security_policy', 'shop').rule };
}

const BLOCK = { action: 'DROP', destination_groups: ['10.20.1.11'] };

describe.each([
  {
    drift: 'a flipped action',
    onManager: (shop) => (shop.live('Rule', 'api-to-db').action = 'DROP'),
    refresh: (rules) => (rules[2].action = 'DROP'),
    undo: (shop) => (shop.live('Rule', 'api-to-db').action = 'ALLOW'),
  },
  {
    drift: 'an inserted rule',
    onManager: (shop) => shop.putRule(SHOP, 'support', 4),
    refresh: (rules) =>
      rules.push({ nsx_id: 'support', path: `${SHOP}/rules/support`, display_name: 'support', action: 'ALLOW' }),
    undo: (shop) => shop.remove(`${SHOP}/rules/support`),
  },
  {
    drift: 'a deleted rule',
    onManager: (shop) => shop.remove(shop.live('Rule', 'api-to-db').path),
    refresh: (rules) => rules.pop(),
    undo: (shop) =>
      shop.put('Rule', `${SHOP}/rules/reissued`, {
        ...new Shop().live('Rule', 'api-to-db'),
        id: 'reissued',
        path: `${SHOP}/rules/reissued`,
      }),
  },
  {
    drift: 'a moved rule',
    onManager: (shop) => (shop.live('Rule', 'api-to-db').sequence_number = 0),
    refresh: (rules) => rules.unshift(Object.assign(rules.pop(), { sequence_number: 0 })),
    undo: (shop) => (shop.live('Rule', 'api-to-db').sequence_number = 3),
  },
])('$drift', ({ onManager, refresh, undo }) => {
  test('is resolved when the manager is put right', async () => {
    const { shop, check } = await nightly();
    onManager(shop);
    const [{ id }] = (await check()).drift;
    undo(shop);
    expect(await check()).toEqual({ drift: [], resolved: expect.arrayContaining([id]) });
  });

  test('is not resolved by a refresh, but by the apply after it', async () => {
    const { shop, check, recorded } = await nightly();
    const applied = structuredClone(recorded);
    onManager(shop);
    const [{ id }] = (await check()).drift;
    refresh(recorded);
    expect(await check()).toMatchObject({
      drift: [{ id, detail: expect.stringContaining('State now records') }],
      resolved: [],
    });
    undo(shop);
    recorded.splice(0, Infinity, ...applied);
    expect(await check()).toEqual({ drift: [], resolved: expect.arrayContaining([id]) });
  });
});

describe('a hand-made deny', () => {
  test('that an apply removes from a managed policy is not resolved', async () => {
    const { shop, check } = await nightly();
    const path = shop.putRule(SHOP, 'block', 0, BLOCK);
    const [{ id, address }] = (await check()).drift;
    shop.remove(path);
    const { drift, resolved } = await check();
    expect(drift).toMatchObject([{ title: 'Hand-made deny block was deleted', address, severity: 'high' }]);
    expect(resolved).not.toContain(id);
  });

  test('that is imported is resolved, and Terraform may then remove it', async () => {
    const { shop, check } = await nightly();
    const policy = shop.put('SecurityPolicy', `${DOMAIN}/security-policies/incident`, { category: 'Emergency' });
    const path = shop.putRule(policy, 'block', 1, BLOCK);
    const ids = (await check()).drift.map(({ id }) => id);
    shop.declare('security_policy', policy, { rule: [{ nsx_id: 'block', path, display_name: 'block', ...BLOCK }] });
    expect(await check()).toEqual({ drift: [], resolved: expect.arrayContaining(ids) });
    shop.remove(policy);
    shop.state.resources.pop();
    expect((await check()).drift).toEqual([]);
  });

  test('that went with its gateway opens nothing', async () => {
    const { shop, check } = await nightly();
    const gateway = shop.put('Tier1', `${GATEWAY}-lab`);
    const policy = shop.put('GatewayPolicy', `${DOMAIN}/gateway-policies/lab`, { category: 'LocalGatewayRules' });
    shop.putRule(policy, 'block', 1, { ...BLOCK, scope: [gateway] });
    await check();
    for (const path of [gateway, policy]) shop.remove(path);
    expect((await check()).drift).toMatchObject([{ title: 'Hand-made deny block was deleted', severity: 'info' }]);
  });
});
