import { describe, expect, test } from 'vitest';
import { tagOf } from '../../lib/demo/nsx-shapes.ts';
import { by, DOMAIN, Estate, nightly, open, SSH } from '../history/nightly-nsx.ts';
import { night } from '../history/runs.ts';

const LOCK = { ID: '1', Operation: 'OperationTypeApply', Who: 'ci@runner' };
const teams = [
  { name: 'payments', states: ['1.tfstate'] },
  { name: 'web', states: ['./2.*'], tags: ['Owner|Web'] },
];

/** State 0 holds the default deny, 1 the payments database, and 2 the web tier. */
function company() {
  const estate = new Estate();
  estate.denyByDefault();
  const [db, web] = ['db', 'web'].map((name, index) => {
    estate.state = index + 1;
    estate.vm(`${name}-01`, `10.0.${index + 1}.11`, `tier|${name}`);
    return estate.tagGroup(name, `tier|${name}`);
  });
  const holding = (...member_paths) =>
    estate.put('Group', `${DOMAIN}/groups/all`, {
      expression: [{ resource_type: 'PathExpression', paths: member_paths }],
      ...by('alice'),
    }).path;
  return { estate, db, web, holding };
}

const names = (report) => open(report).map(({ object }) => object.name);

describe('--state', () => {
  test.each([
    ['a group that holds its group', ({ holding, db }) => [holding(db)], ['1']],
    ["a group that holds two teams' groups", ({ holding, db, web }) => [holding(db, web)], ['1', '2']],
    ['its address', () => ['10.0.1.0/24'], ['1']],
    ['everything', () => ['ANY'], ['1', '2']],
  ])(
    'fails the teams to whose workloads a hand-made rule opens traffic through %s',
    async (_, destination, failing) => {
      const made = company();
      made.estate.handMadePolicy('legacy', 5, [{ name: 'ssh', to: destination(made), services: SSH }]);
      const world = await nightly(made.estate);
      for (const state of ['1', '2']) {
        expect(names(await world.check({ states: [`${state}.tfstate`] }))).toEqual(
          failing.includes(state) ? ['ssh'] : [],
        );
      }
    },
  );

  test("sees the rule while another team's state is locked, and knows what that state owns", async () => {
    const { estate, db, web } = company();
    estate.policy({
      name: 'web',
      category: 'Application',
      sequence: 9,
      rules: [{ name: 'to-db', from: [web], to: [db], services: SSH }],
    });
    const world = await nightly(estate, { files: { '.2.tfstate.lock.info': LOCK } });
    expect((await world.check({ states: ['1.tfstate'] })).status).toBe('clean');
    estate.handMadePolicy('legacy', 50, [{ name: 'ssh', to: [db], services: SSH }]);
    expect(names(await world.check({ states: ['1.tfstate'] }))).toEqual(['ssh']);
  });

  test('is incomplete when a rule that lets traffic in may be that of a state that cannot be read', async () => {
    const { estate, db } = company();
    const world = await nightly(estate);
    world.states[2] = { version: 4, resources: 'cut off' };
    expect((await world.check({ states: ['1.tfstate'] })).status).toBe('clean');
    estate.handMadePolicy('legacy', 50, [{ name: 'ssh', to: [db], services: SSH }]);
    expect(await world.check({ states: ['1.tfstate'] })).toMatchObject({
      findings: [],
      problems: [{ message: expect.stringContaining('let in by ssh') }],
    });
  });

  test('is incomplete when it compared nothing, and so is a target', async () => {
    const { estate } = company();
    const world = await nightly(estate);
    const unknown = {
      mode: 'managed',
      type: 'nsxt_license',
      name: 'x',
      provider: 'provider.nsxt',
      instances: [{ attributes: { id: 'x' } }],
    };
    world.states.push({ ...world.states[0], lineage: 'other', resources: [unknown] });
    expect((await world.check()).status).toBe('clean');
    const problems = [{ message: expect.stringMatching(/Nothing was compared.*nsxt_license/) }];
    expect(await world.check({ states: ['3.tfstate'] })).toMatchObject({ problems });
    expect((await world.check({ states: ['1.tfstate'] })).status).toBe('clean');
    for (const state of world.states.slice(0, 3)) state.resources = [];
    expect(await world.check()).toMatchObject({ problems });
  });
});

describe('teams', () => {
  async function withTeams() {
    const { estate, db, holding } = company();
    estate.vm('lab-01', '10.0.9.9');
    const policy = estate.handMadePolicy('legacy', 5, [
      { name: 'to-db', to: [holding(db)], services: SSH },
      { name: 'tagged', from: ['10.8.0.1'], to: ['10.0.9.9'], services: SSH },
      { name: 'nobodys', from: ['10.8.0.2'], to: ['10.0.9.9'], services: SSH },
    ]);
    estate.at(`${policy}/rules/tagged`).tags = [tagOf('owner|web')];
    return nightly(estate, { config: { teams } });
  }

  test('own the findings that touch their workloads or their tagged objects', async () => {
    const report = await (await withTeams()).check();
    expect(Object.fromEntries(open(report).map(({ object, teams }) => [object.name, teams]))).toEqual({
      'to-db': ['payments'],
      tagged: ['web'],
      nobodys: undefined,
    });
    expect(report.rules.find(({ name }) => name === 'tagged')).toMatchObject({
      teams: ['web'],
      tags: ['owner|web'],
      destinationAddresses: '10.0.9.9',
      ports: 'tcp/22',
    });
    expect(report.rules.find(({ name }) => name === 'to-db')).toMatchObject({
      sourceAddresses: 'any',
      destinationAddresses: '10.0.1.11',
    });
  });

  test('--team shows one share, and resolves nothing of the rest', async () => {
    const world = await withTeams();
    await world.check();
    const report = await world.check({ teams: ['web'] });
    expect([names(report), report.resolved, report.run.narrowedTo]).toEqual([['tagged'], [], { teams: ['web'] }]);
    await expect(world.check({ teams: ['wbe'] })).rejects.toThrow('There is no team wbe. There are payments and web.');
  });
});

test('a rule with no hits for 90 days is unused. A hit, a reset or an edit restarts its clock', async () => {
  const { estate, db } = company();
  const rules = ['idle', 'busy', 'reset', 'edited'].map((name, index) => ({
    name,
    from: [`10.8.0.${index + 1}`],
    to: [db],
    services: SSH,
  }));
  const policy = estate.policy({ name: 'shop', category: 'Application', sequence: 9, rules });
  const world = await nightly(estate, { target: { hitCounts: true } });
  const unusedOn = async (day, counts) => {
    const results = rules.map(({ name }, index) => ({ rule: `${policy}/rules/${name}`, hit_count: counts[index] }));
    estate.manager.realized = { [`${policy}/statistics`]: [{ statistics: { results } }] };
    const report = await world.check({ now: night(day) });
    return [report.findings.flatMap(({ check, object }) => (check === 'unused-rule' ? object.name : [])), report];
  };
  await unusedOn(1, [5, 5, 5, 5]);
  estate.edit(`${policy}/rules/edited`, { source_groups: ['10.8.0.9'] });
  world.instance('shop').attributes.rule[3].source_groups = ['10.8.0.9'];
  await unusedOn(50, [5, 6, 0, 5]);
  expect((await unusedOn(90, [5, 6, 0, 5]))[0]).toEqual([]);
  const [unused, report] = await unusedOn(91, [5, 6, 0, 5]);
  expect(unused).toEqual(['idle']);
  expect(report.rules.find(({ name }) => name === 'busy')).toMatchObject({
    hits: 6,
    lastHitBy: night(50).toISOString(),
  });
  expect((await unusedOn(140, [6, 6, 0, 5]))[0].sort()).toEqual(['busy', 'edited', 'reset']);
});
