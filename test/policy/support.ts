import { join } from 'node:path';
import { stringify } from 'yaml';
import { loadConfig } from '../../lib/config/load.ts';
import { demoEstate } from '../../lib/demo/estate.ts';
import { simulateNsx } from '../../lib/demo/nsx-simulator.ts';
import { loadPolicies } from '../../lib/policy/load.ts';
import { checkFolder, folderWith, serving, targetFor } from '../support/check.ts';

export const EXAMPLES = join(import.meta.dirname, '../../examples/policies');

export const shop = () => demoEstate(new Date());

/** Loads policy files for targets that are never contacted. */
export async function load(files, { kinds = ['nsx-t', 'vsphere'], ...config } = {}) {
  const targets = kinds.map((kind) => ({ name: kind, kind, url: 'http://127.0.0.1:1', states: 'none.tfstate' }));
  const folder = await folderWith({
    'driftwall.yaml': stringify({ targets, policies: Object.keys(files), ...config }),
    ...files,
  });
  return loadPolicies(await loadConfig(join(folder, 'driftwall.yaml')));
}

/**
 * Checks NSX-T estates over HTTP, each as a target under its key in `estates`. `refuse(request, target)` picks requests
 * to answer with 403.
 */
export async function checkNsx({ estates = { nsx: shop() }, policy, refuse, files = {}, config, request } = {}) {
  const { credentials } = Object.values(estates)[0].manager;
  const [targets, states, requests] = [[], {}, []];
  for (const [name, estate] of Object.entries(estates)) {
    const { simulator } = simulateNsx(estate.manager);
    const { url } = await serving((each) => {
      requests.push(each);
      return refuse?.(each, name) ? { status: 403, body: '{}' } : simulator(each);
    });
    targets.push(targetFor('nsx-t', url, credentials, { name, states: `./${name}-*.tfstate` }));
    for (const [index, state] of estate.states().entries()) states[`${name}-${index}.tfstate`] = state;
  }
  const folder = await folderWith({
    'driftwall.yaml': stringify({ targets, ...(policy && { policies: 'policy.yaml' }), ...config }),
    ...(policy && { 'policy.yaml': stringify(policy) }),
    ...states,
    ...files,
  });
  const report = await checkFolder(folder, credentials, request).then(
    (result) => result.report,
    (error) => ({ error }),
  );
  return { ...report, requests };
}

/** The names of the objects that a check found at fault. */
export function foundBy(check, { findings }) {
  return findings
    .filter((finding) => finding.check === check)
    .map(({ object }) => object.name)
    .sort();
}

export function messages({ problems }) {
  return problems.map(({ message }) => message).join('\n');
}
