import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { hclString, shellWord } from '../../lib/findings/quote.ts';
import { DB, named, POSTGRES, SHOP_STATE, SSH, shop } from '../platforms/nsx-v/shop.ts';
import { CREDENTIALS, simulateNsxv } from '../platforms/nsx-v/simulator.ts';
import { check, driftIn } from '../support/check.ts';

async function driftAfter(change, state = SHOP_STATE) {
  const estate = shop();
  change(estate);
  return driftIn(await check({ kind: 'nsx-v', simulator: simulateNsxv(estate), credentials: CREDENTIALS, state }));
}

const byHand = (estate, ...rules) => estate.defaultSection.rules.unshift(...rules);
const onTop = (estate, ...rules) => estate.sections.push({ id: 1, name: 'By hand', rules });
const ssh = (id, extra) => ({ id, name: `ssh-${id}`, action: 'allow', destinations: [DB], services: [SSH], ...extra });

describe('the traffic of a finding', () => {
  it('is credited to the rule that decides when two rules open the same flow', async () => {
    const [first, ...others] = await driftAfter((estate) => onTop(estate, ssh(1), ssh(2)));
    expect(first).toMatchObject({ severity: 'critical', object: { name: 'ssh-1' } });
    expect(first.flows[0]).toMatchObject({ effect: 'opened', rule: '1' });
    expect(others.map(({ severity }) => severity)).toEqual(['info', 'info']);
  });

  it('is credited to a service when it and another each open the same flow', async () => {
    const findings = await driftAfter((estate) => {
      named(estate.services, 'shop-dns').ports = '53,123,161';
      named(estate.services, 'shop-ntp').ports = '53,123,161';
    });
    expect(findings.map(({ severity, flows }) => [severity, flows[0].service])).toEqual([
      ['high', 'udp/161'],
      ['high', 'udp/161'],
    ]);
  });

  it('is said to be nothing when other rules hide the change', async () => {
    expect(await driftAfter((estate) => byHand(estate, ssh(1)))).toMatchObject([
      { severity: 'info', detail: expect.stringContaining('no effect on traffic') },
    ]);
  });

  it('brings a warning when undoing the change would open it', async () => {
    const [finding] = await driftAfter((estate) => onTop(estate, ssh(1, { action: 'deny', services: [POSTGRES] })));
    expect(finding).toMatchObject({ severity: 'medium', fix: expect.stringContaining('incident response') });
  });
});

it("changes a hand-made rule's digest when a service that it names is edited, and not when a VM joins its group", async () => {
  const digestAfter = async (change) =>
    (await driftAfter((estate) => [onTop(estate, ssh(1)), change(estate)])).find(
      ({ object }) => object.name === 'ssh-1',
    ).digest;
  const before = await digestAfter(() => {});
  expect(await digestAfter((estate) => (named(estate.services, 'SSH').ports = '22,23'))).not.toBe(before);
  expect(await digestAfter((estate) => named(estate.vms, 'build-01').tags.push('securitytag-14'))).toBe(before);
});

it('shows no value that Terraform marked sensitive, in any finding', async () => {
  const state = structuredClone(SHOP_STATE);
  const attributes = { id: POSTGRES, name: 'shop-postgres', description: 'MARKER-old', protocol: 'TCP', ports: '5432' };
  const marked = ['name', 'description'].map((value) => [{ type: 'get_attr', value }]);
  state.resources.find(({ name }) => name === 'postgres').instances = [{ attributes, sensitive_attributes: marked }];
  const findings = await driftAfter(
    (estate) => (named(estate.services, 'shop-postgres').description = 'MARKER-new'),
    state,
  );
  expect(findings).toMatchObject([
    { changes: [{ attribute: 'description', expected: '(sensitive)', actual: '(sensitive)' }] },
  ]);
  expect(JSON.stringify(findings)).not.toMatch(/MARKER|shop-postgres/);
});

it('shows no sensitive port in a flow', async () => {
  const state = structuredClone(SHOP_STATE);
  const attributes = { id: POSTGRES, name: 'shop-postgres', protocol: 'TCP', ports: '5432' };
  const instances = [{ attributes, sensitive_attributes: [[{ type: 'get_attr', value: 'ports' }]] }];
  state.resources.find(({ name }) => name === 'postgres').instances = instances;
  const [finding] = await driftAfter((estate) => named(estate.policies, 'shop-app').rules.shift(), state);
  expect(finding.flows[0].service).toBe('tcp/(sensitive)');
});

it('keeps the traffic of other drift, as uncertain, when one rule is odd, and proves nothing', async () => {
  const estate = shop();
  onTop(estate, ssh(1), ssh(2, { action: 'redirect' }));
  byHand(estate, ssh(3));
  const report = await check({
    kind: 'nsx-v',
    simulator: simulateNsxv(estate),
    credentials: CREDENTIALS,
    state: SHOP_STATE,
  });
  expect(report.problems).toMatchObject([{ message: expect.stringContaining('ssh-2') }]);
  expect(report.findings[0]).toMatchObject({
    severity: 'critical',
    flows: expect.arrayContaining([expect.objectContaining({ certain: false })]),
  });
  expect(report.findings.filter(({ kind, detail }) => kind === 'policy' || detail?.includes('no effect'))).toEqual([]);
});

describe('text in a fix stays text', () => {
  it.each([`a["it's"]`, 'a["$(id) `id` ; \\" !x"]'])('in a shell: %s', (text) => {
    expect(execFileSync('sh', ['-c', `printf %s ${shellWord(text)}`], { encoding: 'utf8' })).toBe(text);
  });

  it('in Terraform', () => {
    expect(hclString(`a"\\\n\${b} %{c}`)).toBe(`"a\\"\\\\\\u000a$\${b} %%{c}"`);
  });
});
