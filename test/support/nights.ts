import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { checkFolder, folderWith, serving, targetFor } from './check.ts';

/** Checks one target with history. The function that it gives runs the next night, on that simulator and state. */
export async function nightly(kind, credentials) {
  let tonight;
  let nights = 0;
  const { url } = await serving((request) => tonight(request));
  const config = { targets: [targetFor(kind, url, credentials)], reports: './reports' };
  const folder = await folderWith({ 'driftwall.yaml': stringify(config) });
  return async (simulator, state) => {
    tonight = simulator;
    await writeFile(join(folder, 'main.tfstate'), JSON.stringify({ ...state, serial: ++nights }));
    return (await checkFolder(folder, credentials, { now: new Date(Date.UTC(2027, 0, nights)) })).report;
  };
}
