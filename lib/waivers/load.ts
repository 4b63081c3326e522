import type { Config } from '../config/schema.ts';
import { DriftwallError } from '../errors.ts';
import { type OpenStore, openFile } from '../storage/open.ts';
import { decodeText } from '../text.ts';
import { parseWaivers, type Waiver } from './schema.ts';

/** Every target of a run loads the same text. */
let lastParsed: { text: string; waivers: Waiver[] } | undefined;

export async function loadWaivers({ waivers: location, folder }: Config, openStore: OpenStore): Promise<Waiver[]> {
  if (!location) return [];
  const { store, key } = await openFile(location, folder, openStore);
  const bytes = await store.get(key);
  if (!bytes) {
    throw new DriftwallError(
      `There is no waivers file at ${store.locate(key)}. Create it, empty or with "driftwall baseline".`,
    );
  }
  const text = decodeText(bytes);
  if (lastParsed?.text !== text) lastParsed = { text, waivers: parseWaivers(text, store.locate(key)) };
  return lastParsed.waivers;
}
