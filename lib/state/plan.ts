import { kindOfResource } from '../config/kinds.ts';
import { readUserFile } from '../config/yaml-file.ts';
import { pick } from '../json.ts';
import { MOST_BYTES } from './json.ts';
import { Configuration } from './plan-configuration.ts';
import { parsePlan, type ResourceChange } from './plan-file.ts';
import type { PlannedCreate } from './types.ts';

/** Where the providers keep an object's name. */
const NAME_PATHS = ['display_name', 'name', 'metadata.0.name', 'manifest.metadata.name', 'desc'];

/** Where they keep what tells namesakes apart. */
const PLACE_PATHS = [
  'metadata.0.namespace',
  'manifest.metadata.namespace',
  'manifest.apiVersion',
  'manifest.kind',
  'vdc',
  'vapp_name',
  'vdc_group_id',
  'project_id',
];

/** What the output of `terraform show -json PLANFILE` creates or replaces on our platforms, and how much else it alters. */
export async function readPlan(file: string): Promise<{ plan: PlannedCreate[]; planUpdates?: number }> {
  const { resource_changes, configuration } = parsePlan(await readUserFile(file, MOST_BYTES), file);
  const written = new Configuration(configuration);
  const ours = (resource_changes ?? []).filter(({ type }) => kindOfResource(type));
  const { length } = ours.filter(({ change }) => ['update', 'delete'].includes(change.actions.join()));
  const plan = ours
    .filter(({ change }) => change.actions.includes('create'))
    .map(({ address, type, change }) => {
      const [name] = Object.values(textsAt(NAME_PATHS, change));
      const place = textsAt(PLACE_PATHS, change);
      const isPlaced = Object.keys(place).length > 0;
      const provider = written.providerOf(address);
      return { address, type, ...(name && { name }), ...(isPlaced && { place }), ...(provider && { provider }) };
    });
  return { plan, ...(length > 0 && { planUpdates: length }) };
}

/** The texts that the plan knows and does not mark sensitive, each under the last step of its path. */
function textsAt(
  paths: readonly string[],
  { after, after_sensitive }: ResourceChange['change'],
): Record<string, string> {
  const entries = paths.flatMap((path) => {
    const [text, steps] = [pick(after, path), path.split('.')];
    // A mark on a block covers all that is in it.
    const mark = steps.reduce<unknown>((marks, step) => marks === true || pick(marks, step), after_sensitive);
    return typeof text === 'string' && text && mark !== true ? [[steps.at(-1), text]] : [];
  });
  return Object.fromEntries(entries);
}
