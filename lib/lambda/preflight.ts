import { DriftwallError } from '../errors.ts';
import { loadPolicies } from '../policy/load.ts';
import { parseS3Uri } from '../state/uri.ts';
import { openStore } from '../storage/open.ts';
import { loadWaivers } from '../waivers/load.ts';
import { readShippedConfig } from './deployment.ts';

/** Loads the shipped files as a run will, so that a bad one fails the synth and not the night. */
export async function checkShippedFiles(codeFolder: string): Promise<void> {
  const config = await readShippedConfig(codeFolder);
  const [problem] = (await loadPolicies(config)).problems;
  if (problem) throw new DriftwallError(problem.message);
  if (!parseS3Uri(config.waivers ?? '')) await loadWaivers(config, openStore);
}
