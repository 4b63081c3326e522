import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { check, driftIn, hasShared, SHARED } from '../../support/check.ts';
import { answering, linesOf } from '../../support/resources.ts';
import { API_TOKEN, simulateVcd } from './simulator.ts';

const read = (file) => readFileSync(`${SHARED}/platforms/vcd/cases/${file}`, 'utf8');
const ZEROS = '00000000-0000-0000-0000-000000000000';
const EDGE = 'edgeGateways/urn:vcloud:gateway:00000001-aaaa-4bbb-8ccc-dddddddddddd';
const DFW = 'vdcGroups/urn:vcloud:vdcGroup:00000002-aaaa-4bbb-8ccc-dddddddddddd/dfwPolicies';

function checkCase(provider, { drifted, around = (simulator) => simulator } = {}) {
  const json = (name) => JSON.parse(read(`composed/${name === drifted ? 'drift/' : ''}${name}.json`));
  const records = { vApp: read('composed/query-vapps.xml'), vm: read('captured/query-vms.xml') };
  const xml = {
    [`vApp/vapp-${ZEROS}`]: read('captured/vapp.xml'),
    [`vApp/vapp-${ZEROS.replaceAll('0', '9')}`]: read('captured/vapp-being-created.xml'),
    'network/cb0f4c9e-1a46-49d4-9fcb-d228000a6bc1': read('captured/network.xml'),
    [`admin/edgeGateway/${ZEROS}`]: read('captured/edge-gateway.xml'),
  };
  const nsxv = {
    orgVdcNetwork: read('composed/query-networks.xml'),
    edgeGateway: read('captured/query-edge-gateways.xml'),
  };
  const nsxt = {
    orgVdcNetworks: json('networks'),
    [`${EDGE}/firewall/rules`]: json('edge-firewall'),
    [`${EDGE}/nat/rules`]: [],
    [DFW]: json('dfw-policies'),
    [`${DFW}/default/rules`]: json('dfw-rules'),
  };
  const estate = provider === 1 ? { records: { ...records, ...nsxv }, json: {} } : { records, json: nsxt };
  return check({
    kind: 'vcd',
    simulator: around(simulateVcd({ org: 'acme', xml, ...estate }).simulator),
    credentials: { token: API_TOKEN },
    target: { org: 'acme', vdc: 'M916272752-5793' },
    state: read(`composed/state-provider-${provider}.tfstate`),
  });
}

const checksIn = ({ findings }) => findings.flatMap(({ check }) => check ?? []);

describe.skipIf(!hasShared)('the reference cases (need ../shared)', () => {
  it('find two hand-made rules and a vApp being made beside the state of provider 1', async () => {
    const report = await checkCase(1);
    expect(report).toMatchObject({ problems: [], targets: [{ checked: 4 }] });
    const [first, second, last, ...rest] = report.findings;
    expect(first).toMatchObject({ kind: 'unmanaged', severity: 'critical', object: { id: '3' } });
    expect(first.flows).toContainEqual(expect.objectContaining({ effect: 'opened', to: { ip: '198.18.0.255' } }));
    expect(second).toMatchObject({ kind: 'unmanaged', object: { id: '4' } });
    expect(last).toMatchObject({ kind: 'unmanaged', detail: expect.stringMatching(/UNRESOLVED.*running.*no VMs/) });
    expect(rest).toEqual([]);
  });

  it.each([
    ['nothing', [], []],
    [
      'edge-firewall',
      ['changed vcd_nsxt_firewall.edge rule[0]', 'changed vcd_nsxt_firewall.edge rule[1].action'],
      ['deny-by-default'],
    ],
    ['dfw-rules', ['changed vcd_nsxt_distributed_firewall.prod rule[0].source_groups_excluded'], []],
    ['dfw-policies', [], ['firewall-bypass']],
  ])('give the right findings for provider 3 when %s drifted', async (drifted, changes, checks) => {
    const report = await checkCase(3, { drifted });
    expect(report).toMatchObject({ problems: [], targets: [{ checked: 4 }] });
    expect(linesOf(driftIn(report))).toEqual([...changes, 'unmanaged CentOS64-32bit', 'unmanaged myVApp']);
    expect(checksIn(report).filter((id) => id !== 'shadowed-rule')).toEqual(checks);
  });

  it.each([/orgVdcNetworks/, /firewall\/rules/, /dfwPolicies$/, /default\/rules/, /vapp-0/, /api\/query|cloudapi/])(
    'call nothing missing when %s answers 403',
    async (pattern) => {
      const report = await checkCase(3, {
        around: answering(pattern, { status: 403, body: read('composed/error-403.json') }),
      });
      expect(report.status).toBe('incomplete');
      expect(report.findings.filter(({ kind }) => kind !== 'unmanaged')).toEqual([]);
    },
  );
});
