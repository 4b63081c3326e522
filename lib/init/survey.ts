import { stat } from 'node:fs/promises';
import { isAbsolute, posix } from 'node:path';
import { kindOfResource } from '../config/kinds.ts';
import type { StateSource } from '../config/schema.ts';
import type { Surroundings } from '../state/listing.ts';
import { readStates } from '../state/read-states.ts';
import type { State, StateProblem } from '../state/types.ts';
import { parseS3Uri, statePattern, stateUri } from '../state/uri.ts';

export type S3Settings = Pick<StateSource, 'role' | 'region' | 'lockTable'>;

/** What one bucket, folder or glob holds, and the source that will find it again. */
export interface Survey {
  source: StateSource;
  states: State[];
  problems: StateProblem[];
}

/** `place` is as the user typed it: a bucket, a prefix, a folder, a state or a glob. */
export async function survey(place: string, s3: S3Settings, surroundings: Surroundings): Promise<Survey> {
  const read = async (source: StateSource): Promise<Survey> => {
    const keep = (type: string): boolean => kindOfResource(type) !== undefined;
    const { states, problems } = await readStates([source], { ...surroundings, keep });
    return { source, states, problems };
  };
  const { folder } = surroundings;
  const key = parseS3Uri(place)?.key;
  if (key === undefined) return read({ uri: await localPattern(place, folder) });

  const uri = stateUri(place, folder);
  if (key && !key.endsWith('/')) {
    const asTyped = await read({ uri, ...s3 });
    if (asTyped.states.length > 0 || key.endsWith('.tfstate') || statePattern({ uri }, folder).glob) return asTyped;
  }
  // A key needs no extension, so everything is looked at once. Later runs read less if that was not needed.
  const all = await read({ uri: uri.replace(/\/?$/, '/**'), ...s3 });
  const found = [...all.states.map((state) => state.uri), ...all.problems.map(({ state }) => state)];
  const isConventional = found.every((each) => each.endsWith('.tfstate'));
  return isConventional ? { ...all, source: { ...all.source, uri: `${all.source.uri}/*.tfstate` } } : all;
}

async function localPattern(place: string, folder: string): Promise<string> {
  const isFolder = (await stat(place).catch(() => undefined))?.isDirectory();
  const whole = stateUri(place, process.cwd());
  const relative = posix.relative(stateUri('.', folder), whole);
  const isOutside = relative === '..' || relative.startsWith('../');
  const outside = isAbsolute(place) ? whole : relative;
  const path = isOutside ? outside : `./${relative}`;
  return isFolder ? path.replace(/\/?$/, '/**/*.tfstate') : path;
}
