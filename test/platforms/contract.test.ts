import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { kindOfResource, PLATFORM_KINDS } from '../../lib/config/kinds.ts';
import { reportSchema } from '../../lib/findings/schema.ts';
import { loadPlatform } from '../../lib/platforms/index.ts';
import { FORMATS, render } from '../../lib/report/formats/index.ts';
import { check, checkFolder, driftIn, folderWith, serving, targetFor } from '../support/check.ts';
import { SCENARIOS } from '../support/scenarios.ts';

const PLATFORMS = new Map(await Promise.all(PLATFORM_KINDS.map(async (kind) => [kind, await loadPlatform(kind)])));
const MARKER = 'MARKER-5ec7e7';

it('has a platform for every folder', async () => {
  const entries = await readdir(new URL('../../lib/platforms', import.meta.url), { withFileTypes: true });
  const folders = entries.filter((entry) => entry.isDirectory() && entry.name !== 'http').map(({ name }) => name);
  expect(folders.sort()).toEqual(PLATFORM_KINDS.toSorted());
});

describe.each(SCENARIOS)('$kind keeps the contract', (scenario) => {
  const { kind, credentials, state, target } = scenario;
  const platform = PLATFORMS.get(kind);
  const typeNames = platform.objectTypes.map(({ name }) => name);
  const run = (drifted, options) =>
    check({ kind, credentials, state, target, simulator: scenario.start(drifted).simulator, ...options });

  it('names each object type once, and refers only to those', () => {
    expect(new Set(typeNames).size).toBe(typeNames.length);
    expect(typeNames.filter((name) => !/^[a-z][a-z\d]*(-[a-z\d]+)*$/.test(name))).toEqual([]);
    const referred = platform.objectTypes.flatMap(({ fields }) =>
      Object.values(fields).flatMap(({ refersTo = [] }) => refersTo),
    );
    const translated = [
      ...(platform.firewall?.translators.map(({ type }) => type) ?? []),
      ...(platform.firewall?.needs ?? []),
    ];
    expect(typeNames).toEqual(expect.arrayContaining([...referred, ...translated.map(({ name }) => name)]));
  });

  it.each(platform.resourceTypes.map((type) => [type.names[0], type]))(
    'registers and exercises %s',
    (_, { names, object }) => {
      expect(platform.objectTypes).toContain(object);
      expect(names.map(kindOfResource)).toEqual(names.map(() => kind));
      expect(state.resources.some(({ mode, type }) => mode === 'managed' && names.includes(type))).toBe(true);
    },
  );

  it('finds no drift in a clean estate', async () => {
    const report = await run(false);
    expect([report.problems, report.warnings, driftIn(report)]).toEqual([[], [], []]);
    expect(report.targets[0].checked).toBeGreaterThanOrEqual(platform.resourceTypes.length);
  });

  it('finds each kind of drift, with lasting ids and a fix, in a report that fits its schema', async () => {
    const [report, again] = [await run(true), await run(true)];
    expect(reportSchema.parse(report).problems).toEqual([]);
    expect(new Set(driftIn(report).map((finding) => finding.kind))).toEqual(
      new Set(['missing', 'changed', 'unmanaged']),
    );
    expect(new Set(report.findings.map(({ id }) => id)).size).toBe(report.findings.length);
    expect(again.findings.map(({ id, digest }) => [id, digest])).toEqual(
      report.findings.map(({ id, digest }) => [id, digest]),
    );
    expect(report.findings.filter(({ fix, title }) => !fix || /undefined|\[object/.test(title + fix))).toEqual([]);
  });

  it('only reads', async () => {
    const { url, requests } = await serving(scenario.start(true).simulator);
    await run(true, { url });
    expect(requests.length).toBeGreaterThan(1);
    expect(requests.filter((request) => !scenario.isReadOnly(request))).toEqual([]);
  });

  it('tries wrong credentials once, and reports nothing missing', async () => {
    const wrong = Object.fromEntries(Object.keys(credentials).map((field) => [field, `${MARKER}-${field}`]));
    const { url, requests } = await serving(scenario.start(false).simulator);
    const report = await run(false, { url, credentials: { ...wrong, ...(wrong.username && { username: 'someone' }) } });
    expect(report).toMatchObject({
      status: 'incomplete',
      findings: [],
      problems: [{ message: expect.stringMatching(/refused/) }],
    });
    expect(JSON.stringify(report)).not.toContain(MARKER);
    const carrying = requests.filter(({ headers, body }) => headers.authorization || body.includes(MARKER));
    expect(carrying).toHaveLength(1);
  });

  it('reports nothing as unmanaged while a state is unreadable', async () => {
    const report = await run(true, { files: { 'cut.tfstate': JSON.stringify(state).slice(0, 200) } });
    expect(report.problems).toMatchObject([{ state: expect.stringContaining('cut.tfstate') }]);
    expect(new Set(driftIn(report).map((finding) => finding.kind))).toEqual(new Set(['missing', 'changed']));
  });

  it('counts a resource type that it does not know as unchecked, or as lightly checked', async () => {
    const [first] = state.resources.filter(({ mode }) => mode === 'managed');
    const type = `${first.type.split('_')[0]}_novelty`;
    const report = await run(false, {
      state: { ...state, resources: [...state.resources, { ...first, type, instances: first.instances.slice(0, 1) }] },
    });
    const counted = platform.lightCheck ? report.targets[0].lightlyChecked : report.unchecked;
    expect(counted).toContainEqual(expect.objectContaining({ type, count: 1 }));
  });

  it('lets no secret from credentials, state or replies reach an output or a stored file', async () => {
    const planted = structuredClone(state);
    planted.outputs = { password: { value: MARKER, type: 'string', sensitive: true } };
    for (const instance of planted.resources.flatMap(({ instances }) => instances)) {
      Object.assign(instance.attributes ?? instance.attributes_flat, { admin_password: MARKER });
      instance.private = btoa(MARKER);
    }
    const { simulator } = scenario.start(true);
    const { url } = await serving(async (request) => {
      const reply = await simulator(request);
      const body = reply.body
        ?.replace(/"(?:name|display_name)":/g, `"shared_secret":"${MARKER}",$&`)
        .replace(/<objectId>/g, `<password>${MARKER}</password>$&`);
      return { ...reply, body };
    });
    const config = { targets: [targetFor(kind, url, credentials, target)], reports: './reports' };
    const folder = await folderWith({ 'driftwall.yaml': stringify(config), 'main.tfstate': planted });
    const result = await checkFolder(folder, credentials);

    const entries = await readdir(join(folder, 'reports'), { recursive: true, withFileTypes: true });
    const stored = entries
      .filter((entry) => entry.isFile())
      .map((entry) => readFile(join(entry.parentPath, entry.name), 'utf8'));
    const outputs = await Promise.all([...stored, ...FORMATS.map((format) => render(format, result))]);
    expect(result.report.findings).not.toEqual([]);
    expect(stored).not.toEqual([]);
    for (const secret of [MARKER, credentials.password, credentials.token].filter(Boolean)) {
      expect(outputs.filter((output) => output.includes(secret)).length, secret).toBe(0);
    }
  });
});

it('feeds two targets from one state', async () => {
  const pair = SCENARIOS.filter(({ kind }) => kind === 'nsx-t' || kind === 'vsphere');
  const environment = {};
  const targets = [];
  for (const [index, { kind, credentials, target, start }] of pair.entries()) {
    const env = Object.fromEntries(Object.keys(credentials).map((field) => [field, `${field}_${index}`]));
    for (const [field, name] of Object.entries(env)) environment[name] = credentials[field];
    targets.push(
      targetFor(kind, (await serving(start(true).simulator)).url, credentials, { ...target, credentials: { env } }),
    );
  }
  const state = { ...pair[0].state, resources: pair.flatMap((each) => each.state.resources) };
  const { report } = await checkFolder(
    await folderWith({ 'driftwall.yaml': stringify({ targets }), 'main.tfstate': state }),
    environment,
  );
  const alone = await Promise.all(pair.map((each) => check({ ...each, simulator: each.start(true).simulator })));
  expect(report.targets).toEqual(alone.flatMap((each) => each.targets));
  expect(report.findings.map(({ id }) => id).sort()).toEqual(
    alone.flatMap(({ findings }) => findings.map(({ id }) => id)).sort(),
  );
});
