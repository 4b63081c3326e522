import type { World } from '../contract/run.ts';
import { DriftwallError } from '../errors.ts';
import { HttpError } from '../http/failure.ts';
import { proxyFromEnvironment } from '../http/proxy.ts';
import type { Headers } from '../http/types.ts';

const TIMEOUT_SECONDS = 10;
const RETRY = { times: 3, when: ({ kind, reply }: HttpError) => (reply ? isBusy(reply.status) : kind !== 'other') };

export interface Post {
  /** A secret: messages say `name` in its place. */
  url: string;
  name: string;
  /** JSON. */
  body: string;
  headers?: Headers;
}

export async function post({ connect, environment }: World, { url, name, body, headers }: Post): Promise<void> {
  const proxy = proxyFromEnvironment(url, environment);
  const http = connect({ url, secretName: name, proxy, timeoutSeconds: TIMEOUT_SECONDS, retry: RETRY });
  try {
    const json = { 'Content-Type': 'application/json', ...headers };
    await http.send({ method: 'POST', path: '', headers: json, body, mayStall: true });
  } catch (error) {
    throw error instanceof HttpError ? new DriftwallError(causeOf(error)) : error;
  } finally {
    http.close();
  }
}

function isBusy(status: number): boolean {
  return status === 429 || status >= 500;
}

/** The client's own cures are for a target's settings. */
function causeOf({ reply, code, message }: HttpError): string {
  if (reply) {
    const { status } = reply;
    if (isBusy(status)) return `it kept answering ${status}. Check that the service is up.`;
    if (status < 400) return `it answered ${status}. driftwall follows no redirect, so use the final URL.`;
    return `it answered ${status}. Check that its URL is still valid.`;
  }
  if (!code) return message;
  return /CERT|UNABLE_TO/.test(code)
    ? `its certificate is not trusted (${code}). Name its authority in NODE_EXTRA_CA_CERTS or, in the stack, "stack.ca".`
    : `it did not answer (${code}). Check the network path. The stack reaches a private network only with "stack.notifyFromNetwork".`;
}
