import { describe, expect, it } from 'vitest';
import { linesOf } from '../../support/resources.ts';
import { checkVra, deployment, PASSWORD } from './estate.ts';

const failed = (details, status = 'FAILED') => ({ name: 'Update', status, details, requestedBy: 'dev' });

describe('failed-deployment', () => {
  it.each([
    [
      'a failed status',
      ({ web }) => Object.assign(web, { status: 'UPDATE_FAILED', lastRequest: failed('No placement') }),
      /UPDATE_FAILED.*No placement.*-replace/s,
    ],
    ['a failed request', ({ web }) => Object.assign(web, { lastRequest: failed('No host') }), /by dev.*No host/],
    [
      'a rejected request',
      ({ web }) => Object.assign(web, { lastRequest: failed('', 'APPROVAL_REJECTED') }),
      /was rejected/,
    ],
    ['a lost machine', ({ web }) => Object.assign(web.resources[0], { syncStatus: 'MISSING' }), /has lost vm/],
    [
      'a lost machine that the list does not show',
      ({ web, live }) => {
        live.withoutSummaries = true;
        web.resources[0].syncStatus = 'MISSING';
      },
      /has lost vm/,
    ],
    ['a partial machine', ({ web }) => Object.assign(web.resources[0], { state: 'PARTIAL' }), /is PARTIAL/],
    [
      'a tainted deployment that finished well',
      ({ recorded }) => Object.assign(recorded, { tainted: true, status: 'CREATE_INPROGRESS', resources: [] }),
      /terraform untaint/,
    ],
  ])('reports %s', async (_, edit, text) => {
    const { findings } = await checkVra(edit);
    expect(linesOf(findings)).toEqual(['failed-deployment vra_deployment.web']);
    expect([findings[0].title, findings[0].detail, findings[0].fix].join(' ')).toMatch(text);
  });

  it('leaves a request that is still open alone', async () => {
    const edit = ({ web }) =>
      Object.assign(web, { status: 'UPDATE_INPROGRESS', lastRequest: failed('', 'APPROVAL_PENDING') });
    expect((await checkVra(edit)).findings).toEqual([]);
  });

  it('rates the failure of a deployment outside Terraform low', async () => {
    const { findings } = await checkVra(({ live }) =>
      live.deployments.push(deployment('left', { status: 'CREATE_FAILED' })),
    );
    expect(findings).toMatchObject([{ check: 'failed-deployment', severity: 'low' }, { kind: 'unmanaged' }]);
  });

  it.each([
    [`Bad value '${PASSWORD}' for 2 of 20`, "Bad value '[input password]' for [input count] of 20"],
    [`GET /login?p=${encodeURIComponent(PASSWORD)}`, 'GET /login?p=[input password]'],
    [`userData ${btoa(PASSWORD)}`, 'userData [input password]'],
    ['{"user":"marker-\\"nested"}', '{"user":"[input accounts]"}'],
    ['Refused marker-of-request', 'Refused [input token]'],
    ['Refused marker-only-in-state', 'Refused [property rootPassword]'],
  ])('hides the values in the reason %s', async (details, shown) => {
    const report = await checkVra(({ web, recorded }) => {
      web.inputs.accounts = [{ user: 'marker-"nested' }];
      web.lastRequest = { ...failed(details), inputs: { token: 'marker-of-request' } };
      recorded.resources[0].properties_json = '{"rootPassword":"marker-only-in-state"}';
    });
    expect(report.findings.find(({ check }) => check).detail).toContain(`Reason: ${shown}`);
    expect(JSON.stringify(report)).not.toContain('marker-');
  });
});

it('reports a managed blueprint that is not valid', async () => {
  const { findings } = await checkVra(({ live }) => Object.assign(live.blueprints[0], { valid: false }));
  expect(linesOf(findings)).toEqual(['invalid-blueprint vra_blueprint.server']);
});
