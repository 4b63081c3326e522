import { join } from 'node:path';
import { stringify } from 'yaml';
import { loadConfig } from '../../lib/config/load.ts';
import { runPreview } from '../../lib/run/preview.ts';
import { loadPlan, planForStack } from '../../lib/run/preview-plan.ts';
import { realWorld } from '../../lib/run/world.ts';
import { folderWith, serving, targetFor } from '../support/check.ts';

export async function previewFolder(folder, environment, plan, request = {}) {
  const config = await loadConfig(join(folder, 'driftwall.yaml'));
  const whole = { id: crypto.randomUUID(), startedAt: new Date().toISOString(), ...request };
  return (await runPreview({ config, ...realWorld(environment), request: whole }, plan)).report;
}

/**
 * Previews a plan's JSON on one target over real HTTP. `refine` alters the plan once it is read. With `isSent`, only
 * what `--invoke` would send is judged.
 */
export async function preview({ kind, simulator, credentials, state, plan, ...options }) {
  const { files, target, config, request, refine = (same) => same, isSent } = options;
  const { url } = await serving(simulator);
  const folder = await folderWith({
    'driftwall.yaml': stringify({ targets: [targetFor(kind, url, credentials, target)], ...config }),
    'main.tfstate': state,
    'plan.json': plan,
    ...files,
  });
  const read = await refine(await loadPlan(join(folder, 'plan.json')));
  return previewFolder(folder, credentials, isSent ? await planForStack(read) : read, request);
}

/** Each flow of the plan on one line. One that is not certain ends in a question mark. */
export function flowsOf({ planned }) {
  const end = ({ name, ip }) => name ?? ip;
  return planned.flatMap(({ flows }) =>
    flows.map(
      ({ effect, from, to, service, certain }) =>
        `${effect} ${end(from)} > ${end(to)} ${service}${certain === false ? '?' : ''}`,
    ),
  );
}

export function changesOf({ planned }) {
  return planned.map(({ action, object }) => `${action} ${object.name}`).sort();
}

export function checksOf({ findings }) {
  return findings.map(({ check }) => check).sort();
}

export function notesOf({ problems, warnings }) {
  return [...problems, ...warnings].map(({ message }) => message).join('\n');
}
