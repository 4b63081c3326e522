import { describe, expect, it } from 'vitest';
import { driftIn, serving } from '../../support/check.ts';
import { answering, linesOf, recording, stateOf } from '../../support/resources.ts';
import { checkVcd, freshEstate, nic, nsxtNetwork, recordedNsxtNetwork, served, vapp, vm } from './estate.ts';
import { API_TOKEN, LOGIN, simulateVcd } from './simulator.ts';

function withoutNsxt({ live, resources }) {
  Object.assign(live, { edge: undefined, dfwPolicies: undefined, networks: [], groups: [] });
  for (const address of Object.keys(resources)) if (/nsxt|_v2/.test(address)) delete resources[address];
}

describe('logging in', () => {
  it.each([
    ['acme', { token: `${API_TOKEN}\n` }, 'POST /oauth/tenant/acme/token'],
    ['System', { token: API_TOKEN }, 'POST /oauth/provider/token'],
    ['acme', LOGIN, 'POST /cloudapi/1.0.0/sessions, DELETE /cloudapi/1.0.0/sessions/current'],
    [
      'acme',
      { ...LOGIN, username: 'auditor@acme' },
      'POST /cloudapi/1.0.0/sessions, DELETE /cloudapi/1.0.0/sessions/current',
    ],
    ['System', LOGIN, 'POST /cloudapi/1.0.0/sessions/provider, DELETE /cloudapi/1.0.0/sessions/current'],
  ])('to %s with %j sends only %s', async (org, credentials, writes) => {
    const requests = [];
    const report = await checkVcd(({ live }) => Object.assign(live, { org }), {
      credentials,
      around: recording(requests),
    });
    expect(report.status).toBe('clean');
    const sent = requests
      .filter(({ method }) => method !== 'GET')
      .map(({ method, url }) => `${method} ${url.pathname}`);
    expect(sent.join(', ')).toBe(writes);
  });

  it('uses the XML API alone on an old server', async () => {
    const requests = [];
    const edit = (estate) => {
      withoutNsxt(estate);
      estate.live.versions = ['1.5', '5.5', '5.1'];
    };
    expect((await checkVcd(edit, { credentials: LOGIN, around: recording(requests) })).status).toBe('clean');
    expect(requests.filter(({ url }) => !url.pathname.startsWith('/api/'))).toEqual([]);
  });

  it.each([
    [['36.0', '37.0', '39.1'], '37.0'],
    [['39.1', '38.0', '40.0.0-alpha'], '38.0'],
    [['35.0', '36.3'], '36.3'],
    [['9.0.0', '40.0'], '40.0'],
  ])('asks a server with %j for version %s', async (versions, version) => {
    const requests = [];
    await checkVcd(({ live }) => Object.assign(live, { versions }), { around: recording(requests) });
    expect(requests[1].headers.accept).toContain(`version=${version}`);
  });

  it("takes the provider's url, which ends in /api", async () => {
    const { url } = await serving(simulateVcd(served(freshEstate().live)).simulator);
    expect((await checkVcd(undefined, { url: `${url}/api` })).status).toBe('clean');
  });

  it.each([{ token: 'marker-wrong' }, { ...LOGIN, password: 'marker-wrong' }])('tries %j once', async (credentials) => {
    const requests = [];
    const { problems } = await checkVcd(undefined, { credentials, around: recording(requests) });
    expect(problems).toMatchObject([{ message: expect.stringContaining('refused the login') }]);
    expect(requests.map(({ method }) => method)).toEqual(['GET', 'POST']);
  });
});

describe('absence', () => {
  const NEEDED = [
    /type=vApp/,
    /type=orgVdcNetwork/,
    /type=edgeGateway/,
    /vApp\/vapp-/,
    /api\/network\//,
    /admin\/edgeGateway/,
    /orgVdcNetworks/,
    /firewall\/rules/,
    /dfwPolicies$/,
    /default\/rules/,
    /nat\/rules/,
    /firewallGroups\/urn[^/]*$/,
  ];
  const FAULTS = [
    { status: 403 },
    { body: '{}' },
    { body: '<Error message="x"/>' },
    { body: '<QueryResultRecords name="task" total="0"/>' },
  ];

  it.each(NEEDED.flatMap((pattern) => FAULTS.map((reply) => [pattern, reply])))(
    'is not proved when %s answers %j',
    async (pattern, reply) => {
      expect(await checkVcd(undefined, { around: answering(pattern, reply) })).toMatchObject({
        status: 'incomplete',
        findings: [],
      });
    },
  );

  it.each([
    [['missing vcd_nsxt_firewall.edge', 'missing vcd_nsxt_nat_rule.out'], { edge: undefined }],
    [['missing vcd_firewall_rules.old'], { legacyFirewall: undefined }],
  ])('is proved by a list: %s', async (lines, gone) => {
    const report = await checkVcd(({ live }) => Object.assign(live, gone));
    expect([linesOf(driftIn(report)), report.problems]).toEqual([lines, []]);
  });

  it('is not proved by a 403 when the list is refused too', async () => {
    const report = await checkVcd(({ live }) => Object.assign(live, { edge: undefined }), {
      around: answering(/edgeGateways\?/, { status: 403 }),
    });
    expect(report).toMatchObject({ status: 'incomplete', findings: [] });
  });

  it.each([403, 404])('of the lists that have another way round (%i) changes no finding', async (status) => {
    const edit = ({ resources }) => delete resources['vcd_nsxt_firewall.edge'];
    const around = answering(/(?:edgeGateways|vdcGroups|summaries|applicationPortProfiles)\?/, { status });
    const report = await checkVcd(edit, { around });
    expect(report.problems).toEqual([]);
    expect(linesOf(driftIn(report))).toContain('unmanaged https-in');
    expect(linesOf(report.findings)).toEqual(linesOf((await checkVcd(edit)).findings));
  });

  it('of any word on what backs a gateway is settled by asking for its rules', async () => {
    const { live, resources } = freshEstate();
    const estate = served({ ...live, networks: [] });
    for (const record of estate.records.edgeGateway) delete record['@gatewayType'];
    delete estate.json.edgeGateways;
    const state = stateOf({ 'vcd_vapp.shop': resources['vcd_vapp.shop'] });
    const report = await checkVcd(undefined, { simulator: simulateVcd(estate).simulator, state });
    expect(report.problems).toEqual([]);
    expect(linesOf(report.findings)).toEqual(expect.arrayContaining(['unmanaged https-in', 'unmanaged media']));
    expect(report.findings.filter(({ object }) => object.type === 'edge-firewall')).toEqual([]);
  });
});

describe('requests', () => {
  async function countRequests(edit) {
    const requests = [];
    expect((await checkVcd(edit, { around: recording(requests) })).problems).toEqual([]);
    return requests.length;
  }

  it('grow with the pages of networks', async () => {
    const many = await countRequests(({ live, resources }) => {
      for (let n = 0; n < 250; n++) {
        live.networks.push(nsxtNetwork(`n${n}`, `10.99.${n}.1`));
        resources[`vcd_network_routed_v2.n${n}`] = recordedNsxtNetwork(`n${n}`, `10.99.${n}.1`);
      }
    });
    // The query has 128 to a page, and the JSON list 32.
    expect(many - (await countRequests())).toBe(1 + 7);
  });

  it('grow with the pages of sound vApps that no state names', async () => {
    const many = await countRequests((estate) => {
      withoutNsxt(estate);
      for (let n = 0; n < 250; n++) estate.live.vapps.push(vapp(`a${n}`, [vm(`v${n}`, [nic(0, 'lab')])]));
    });
    expect(many - (await countRequests(withoutNsxt))).toBe(2);
  });
});
