import { setTimeout as sleep } from 'node:timers/promises';
import pRetry, { AbortError } from 'p-retry';
import { DriftwallError, errorCode } from '../errors.ts';

const TIMEOUT_MS = 10_000;
const RETRIES = { retries: 3, minTimeout: 250 };
const LONGEST_RETRY_WAIT_MS = 10_000;

/** Posts JSON to a URL that is a secret: no error names it, and no redirect is followed. */
export async function postJson(url: string, body: string, headers: Record<string, string> = {}): Promise<void> {
  const attempt = async (): Promise<void> => {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json', 'User-Agent': 'driftwall', ...headers },
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch((error: Error) => {
      throw new DriftwallError(`it did not answer (${errorCode(error.cause) ?? error.name}). Check the network path.`);
    });
    await response.body?.cancel();
    const { ok, status } = response;
    if (ok) return;
    if (status !== 429 && status < 500) {
      const cure =
        status < 400 ? 'driftwall follows no redirect, so use the final URL.' : 'Check that its URL is still valid.';
      throw new AbortError(new DriftwallError(`it answered ${status}. ${cure}`));
    }
    await sleep(Math.min(Number(response.headers.get('retry-after')) * 1000 || 0, LONGEST_RETRY_WAIT_MS));
    throw new DriftwallError(`it kept answering ${status}. Check that the service is up.`);
  };
  await pRetry(attempt, RETRIES);
}
