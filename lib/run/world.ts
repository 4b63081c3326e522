import type { Environment } from '../config/credentials.ts';
import type { World } from '../contract/run.ts';
import { HttpClient } from '../http/client.ts';
import { openStore } from '../storage/open.ts';

/** The real clock, network and storage. */
export function realWorld(environment: Environment = process.env): World {
  return { environment, now: () => new Date(), connect: (options) => new HttpClient(options), openStore };
}
