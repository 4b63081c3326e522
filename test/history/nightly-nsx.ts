import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { stringify } from 'yaml';
import { loadConfig } from '../../lib/config/load.ts';
import { Blueprint } from '../../lib/demo/nsx-blueprint.ts';
import { simulateNsx } from '../../lib/demo/nsx-simulator.ts';
import { writeBaseline } from '../../lib/run/baseline.ts';
import { realWorld } from '../../lib/run/world.ts';
import { checkFolder, folderWith, serving, targetFor } from '../support/check.ts';
import { night } from './runs.ts';

export const DOMAIN = '/infra/domains/default';
export const DEFAULT_RULE = `${DOMAIN}/security-policies/default-layer3-section/rules/default-layer3-rule`;
export const [SSH, HTTPS, RDP] = ['SSH', 'HTTPS', 'RDP'].map((name) => [`/infra/services/${name}`]);

export const by = (user) => ({ _create_user: user, _last_modified_user: user });

/** A blueprint to which objects can also be added by hand. */
export class Estate extends Blueprint {
  at(path) {
    return this.manager.objects.get(path);
  }

  handMadeGroup(name, ip_addresses, user = 'alice') {
    const expression = [{ resource_type: 'IPAddressExpression', ip_addresses }];
    return this.put('Group', `${DOMAIN}/groups/${name}`, { expression, ...by(user) }).path;
  }

  handMadePolicy(name, sequence_number, rules, { user = 'alice', category = 'Application' } = {}) {
    const fields = { category, sequence_number, scope: ['ANY'], ...by(user) };
    const { path } = this.put('SecurityPolicy', `${DOMAIN}/security-policies/${name}`, fields);
    for (const [index, rule] of rules.entries()) Object.assign(this.putRule(path, rule, (index + 1) * 10), by(user));
    return path;
  }

  edit(path, fields, user = 'mallory') {
    Object.assign(this.at(path), fields, { _last_modified_user: user });
  }

  setAddresses(group, ip_addresses, user) {
    this.edit(group, { expression: [{ resource_type: 'IPAddressExpression', ip_addresses }] }, user);
  }

  remove(path) {
    for (const key of this.manager.objects.keys()) {
      if (key === path || key.startsWith(`${path}/`)) this.manager.objects.delete(key);
    }
  }
}

/** Two tiers behind a default deny, with web → db allowed on HTTPS. */
export function twoTiers() {
  const estate = new Estate();
  estate.vm('web-01', '10.0.1.11', 'tier|web');
  estate.vm('db-01', '10.0.3.11', 'tier|db');
  const [web, db] = ['web', 'db'].map((name) => [estate.tagGroup(name, `tier|${name}`)]);
  estate.denyByDefault();
  return { estate, web, db };
}

/** Adds the managed policy `shop`, whose rule `in` lets a group in by SSH. */
export function letIn(estate, group, to) {
  estate.policy({
    name: 'shop',
    category: 'Application',
    sequence: 100,
    rules: [{ name: 'in', from: [group], to, services: SSH }],
  });
}

/** Checks an estate night after night. `states` are written once, and then are the test's to change. */
export async function nightly(estate, { config = {}, target = {}, files = {} } = {}) {
  const { credentials } = estate.manager;
  let manager;
  const world = { states: estate.states(), fault: undefined, nights: 0 };
  const { url } = await serving((request) => world.fault?.(request) ?? manager.simulator(request));
  const targets = [targetFor('nsx-t', url, credentials, target)];
  const folder = await folderWith({
    'driftwall.yaml': stringify({ targets, reports: 'reports', waivers: 'waivers.yaml', ...config }),
    'waivers.yaml': '',
    ...files,
  });
  const prepare = async () => {
    manager = simulateNsx(estate.manager);
    for (const [index, state] of world.states.entries())
      await writeFile(join(folder, `${index}.tfstate`), JSON.stringify(state));
  };
  return Object.assign(world, {
    folder,
    credentials,
    instance: (name) =>
      world.states.flatMap(({ resources }) => resources).find((one) => one.name === name).instances[0],
    forget(name) {
      for (const state of world.states) state.resources = state.resources.filter((one) => one.name !== name);
    },
    waive: (...waivers) =>
      writeFile(
        join(folder, 'waivers.yaml'),
        stringify({ waivers: waivers.map((waiver) => ({ reason: 'NET-482', expires: '2027-12-31', ...waiver })) }),
      ),
    async check(request = {}) {
      await prepare();
      const result = await checkFolder(folder, credentials, {
        id: `night-${++world.nights}`,
        now: night(world.nights),
        ...request,
      });
      return Object.assign(result.report, { rules: result.rules });
    },
    async baseline() {
      await prepare();
      const now = night(world.nights);
      const context = { ...realWorld(credentials), now: () => now, request: { id: 'b', startedAt: now.toISOString() } };
      return writeBaseline(
        { ...context, config: await loadConfig(join(folder, 'driftwall.yaml')) },
        { includeCritical: true },
      );
    },
    /** All that is under `reports`, unzipped. */
    async stored() {
      const entries = await readdir(join(folder, 'reports'), { recursive: true, withFileTypes: true });
      const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
      const read = async (path) => (path.endsWith('.gz') ? gunzipSync(await readFile(path)) : readFile(path));
      return (await Promise.all(paths.map(read))).join('\n');
    },
  });
}

/** The findings that would fail a run. */
export const open = ({ findings }) => findings.filter(({ waived, severity }) => !waived && severity !== 'info');
