import { describe, expect, it } from 'vitest';
import { answering, linesOf, recording } from '../../support/resources.ts';
import { checkVra, deployment, PASSWORD, recordedDeployment } from './estate.ts';

describe('drift', () => {
  it.each([
    ['nothing changed', () => {}],
    ['a move between successful statuses', ({ web }) => Object.assign(web, { status: 'UPDATE_SUCCESSFUL' })],
    ['a usage counter', ({ live }) => Object.assign(live.projects[0].zones[0], { allocatedCpu: 9 })],
    [
      "the server's own project property",
      ({ live }) => Object.assign(live.projects[0], { customProperties: { __policy: 'x' } }),
    ],
    [
      'line ends of a blueprint',
      ({ live: { blueprints } }) =>
        Object.assign(blueprints[0], { content: blueprints[0].content.replaceAll('\n', '\r\n') }),
    ],
    [
      'a lease with more digits',
      ({ web, recorded }) => {
        web.leaseExpireAt = '2030-01-01T01:00:00.123456+01:00';
        recorded.lease_expire_at = '2030-01-01T00:00:00.123Z';
      },
    ],
    [
      'computed attributes that were never read back',
      ({ recorded }) =>
        Object.assign(recorded, { status: null, owner: null, blueprint_version: '', inputs_including_defaults: null }),
    ],
    [
      'the deprecated list of members',
      ({ resources }) =>
        Object.assign(resources['vra_project.shop'], {
          member_roles: null,
          members: ['developers', 'ana@example.com'],
        }),
    ],
    [
      'the deprecated list of members, beside empty blocks',
      ({ resources }) =>
        Object.assign(resources['vra_project.shop'], { member_roles: [], members: ['developers', 'ana@example.com'] }),
    ],
    [
      'a project that a data source reads',
      ({ live, resources }) => {
        live.projects.push({ id: 'other-id', name: 'other' });
        resources['data.vra_project.other'] = { id: 'other-id' };
      },
    ],
  ])('is not made by %s', async (_, edit) => {
    expect(await checkVra(edit)).toMatchObject({ status: 'clean', findings: [], targets: [{ checked: 4 }] });
  });

  it.each([
    ['missing vra_deployment.db', ({ live }) => live.deployments.pop()],
    ['missing vra_blueprint.server', ({ live }) => live.blueprints.pop()],
    ['missing vra_deployment.web', ({ web }) => Object.assign(web, { status: 'DELETE_SUCCESSFUL' })],
    ['unmanaged by-hand', ({ live }) => live.deployments.push(deployment('by-hand'))],
    ['changed vra_deployment.web owner', ({ web }) => Object.assign(web, { ownedBy: 'dev' })],
    [
      'changed vra_deployment.web lease_expire_at',
      ({ web }) => Object.assign(web, { leaseExpireAt: '2030-01-01T00:00:00Z' }),
    ],
    ['changed vra_deployment.web inputs.count', ({ web }) => Object.assign(web.inputs, { count: 3 })],
    ['changed vra_deployment.web inputs.extra', ({ web }) => Object.assign(web.inputs, { extra: true })],
    [
      'changed vra_deployment.web inputs.flavor',
      ({ web, recorded }) => {
        Object.assign(recorded, { inputs: null, inputs_including_defaults: {} });
        web.inputs = { flavor: 'large' };
      },
    ],
    ['changed vra_deployment.web resources[0]', ({ web }) => web.resources.pop()],
    ['changed vra_deployment.web resources[1]', ({ web }) => web.resources.push({ id: 'disk', name: 'disk' })],
    [
      'changed vra_blueprint.server content',
      ({ live }) => Object.assign(live.blueprints[0], { content: 'formatVersion: 2' }),
    ],
    [
      'changed vra_project.shop administrator_roles',
      ({ live }) => live.projects[0].administrators.push({ email: 'dev' }),
    ],
    [
      'changed vra_project.shop zone_assignments',
      ({ live }) => Object.assign(live.projects[0].zones[0], { cpuLimit: 2 }),
    ],
    [
      'changed vra_project.shop constraints.network',
      ({ live }) =>
        Object.assign(live.projects[0].constraints, { network: [{ expression: 'env:test', mandatory: true }] }),
    ],
  ])('is reported as "%s"', async (line, edit) => {
    const { findings, problems } = await checkVra(edit);
    expect([linesOf(findings), problems]).toEqual([[line], []]);
  });

  it.each([
    ['high', (administrators) => administrators.push({ email: 'dev' })],
    ['medium', (administrators) => administrators.pop()],
  ])('rates a project that gained an administrator above one that lost one: %s', async (severity, edit) => {
    expect((await checkVra(({ live }) => edit(live.projects[0].administrators))).findings).toMatchObject([
      { severity },
    ]);
  });

  it('names a changed input, and shows neither value', async () => {
    const report = await checkVra(({ web }) => Object.assign(web.inputs, { password: 'marker-new' }));
    expect(linesOf(report.findings)).toEqual(['changed vra_deployment.web inputs.password']);
    expect(JSON.stringify(report)).not.toContain('marker-');
  });

  it('tells a deployment that was never made from one that was never recorded', async () => {
    const plan = ['left', 'refused'].map((name) => ({
      address: `vra_deployment.${name}`,
      type: 'vra_deployment',
      name,
    }));
    const { findings } = await checkVra(({ live }) => live.deployments.push(deployment('left')), { request: { plan } });
    const at = (address) => findings.find((finding) => finding.address === address);
    expect(at('vra_deployment.refused').title).toContain('never made');
    expect(at('vra_deployment.left').fix).toContain('id = "left-id"');
  });

  it("does not take another project's deployment for the planned one", async () => {
    const plan = [{ address: 'vra_deployment.x', type: 'vra_deployment', name: 'left', place: { project_id: 'lab' } }];
    const { findings } = await checkVra(({ live }) => live.deployments.push(deployment('left')), { request: { plan } });
    expect(findings.find(({ kind }) => kind === 'missing').title).toContain('never made');
  });

  it('points what a deleted project held at the project', async () => {
    const { findings } = await checkVra(({ live }) =>
      Object.assign(live, { projects: [], blueprints: [], deployments: [] }),
    );
    const [root, ...others] = findings.toSorted((a, b) => Number(Boolean(a.cause)) - Number(Boolean(b.cause)));
    expect([root.address, ...others.map(({ cause }) => cause)]).toEqual([
      'vra_project.shop',
      root.id,
      root.id,
      root.id,
    ]);
  });

  it('finds a failed request, and who made it, when the list leaves it out', async () => {
    const unexpanded = (simulator) => (request) => {
      if (request.url.searchParams.get('expand') !== 'lastRequest') request.url.searchParams.delete('expand');
      return simulator(request);
    };
    const edit = ({ web, recorded }) => {
      Object.assign(web, {
        lastUpdatedBy: 'ci',
        lastRequest: { name: 'Resize', status: 'FAILED', requestedBy: 'dev' },
      });
      delete recorded.last_request;
    };
    expect((await checkVra(edit, { around: unexpanded })).findings).toMatchObject([
      { check: 'failed-deployment', changedBy: { user: 'dev' } },
    ]);
  });
});

describe('reading', () => {
  it('takes requests by the page, not by the deployment', async () => {
    const requests = [];
    const report = await checkVra(
      ({ live, resources }) => {
        for (let n = 0; n < 500; n++) {
          live.deployments.push(deployment(`d${n}`));
          resources[`vra_deployment.d${n}`] = recordedDeployment(`d${n}`);
        }
      },
      { around: recording(requests) },
    );
    expect(report).toMatchObject({ status: 'clean', targets: [{ checked: 504 }] });
    // The login, three pages of deployments, two other lists, and the blueprint's content.
    expect(requests).toHaveLength(7);
  });

  it('finds an object that the list leaves out', async () => {
    const around = answering(/projects\?/, { body: '{"content":[],"totalElements":0}' });
    expect((await checkVra(undefined, { around })).status).toBe('clean');
  });

  it.each([
    ['a refused list', /deployments\?/, { status: 403 }],
    ['a list that is not one', /projects\?/, { body: '{}' }],
    ['a list that falls short', /deployments\?/, { body: '{"content":[],"totalElements":2}' }],
    ['a blueprint that is a page of HTML', /blueprints\//, { body: '<html></html>' }],
    ['refused resources', /\/resources/, { status: 403 }],
  ])('is incomplete, with nothing missing, after %s', async (_, pattern, reply) => {
    const edit = ({ live }) => Object.assign(live, { withoutSummaries: true });
    expect(await checkVra(edit, { around: answering(pattern, reply) })).toMatchObject({
      status: 'incomplete',
      findings: [],
    });
  });

  it('reads every page of a list that gives no total', async () => {
    const report = await checkVra(({ live }) => {
      live.projects.push({ id: 'lab-id', name: 'lab' });
      Object.assign(live, { withoutTotal: true, pageSize: 1 });
    });
    expect([linesOf(report.findings), report.problems]).toEqual([['unmanaged lab'], []]);
  });

  it("does not take another's deployment with odd resources for one without any", async () => {
    const odd = deployment('theirs', { resources: [{ id: 'vm', syncStatus: 'MISSING' }] });
    const { problems } = await checkVra(({ live }) => live.deployments.push(odd));
    expect(problems).toMatchObject([{ message: expect.stringContaining('the resources of deployment theirs') }]);
  });

  it('leaves to another system the deployments that it made', async () => {
    const edit = ({ live }) => live.deployments.push(deployment('theirs', { createdBy: 'svc-portal' }));
    expect((await checkVra(edit, { target: { managedElsewhere: { creators: ['svc-*'] } } })).findings).toEqual([]);
  });

  it.each([
    ['shop floor', 'shop floor', 'clean'],
    ['System', 'system', 'clean'],
    ['shop', 'other', 'incomplete'],
    ['shop', undefined, 'incomplete'],
    [undefined, 'shop', 'incomplete'],
  ])('logs in to version 9 of organisation %s with org %s: %s', async (own, org, status) => {
    const report = await checkVra(({ live }) => Object.assign(live, { org: own }), { target: { org } });
    expect(report.status).toBe(status);
    expect(report.problems.filter(({ message }) => !/refused the login.*"org"/.test(message))).toEqual([]);
  });

  it('tries a refused token once, and says what kind it must be', async () => {
    const requests = [];
    const { problems } = await checkVra(undefined, { credentials: { token: PASSWORD }, around: recording(requests) });
    expect(problems).toMatchObject([{ message: expect.stringContaining('must be a refresh token') }]);
    expect(requests).toHaveLength(1);
  });
});
