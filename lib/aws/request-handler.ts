import { setMaxListeners } from 'node:events';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { errorCode } from '../errors.ts';
import { proxyFromEnvironment, TunnelAgent } from '../http/proxy.ts';
import { traceRequest } from '../trace.ts';

const CONNECTION_MS = 5_000;

type Handle = NodeHttpHandler['handle'];

/** Carries an SDK client's requests: through `HTTPS_PROXY` where that applies, and into `--verbose`. */
export class AwsRequestHandler extends NodeHttpHandler {
  readonly #timeouts: { connectionTimeout: number; socketTimeout: number };
  readonly #closing = new AbortController();
  #proxied?: NodeHttpHandler;

  /** Without timeouts, a subnet that lacks a VPC endpoint hangs until the Lambda dies. */
  constructor(silenceMs: number) {
    const timeouts = { connectionTimeout: CONNECTION_MS, socketTimeout: silenceMs };
    super(timeouts);
    this.#timeouts = timeouts;
  }

  override async handle(...[request, options]: Parameters<Handle>): ReturnType<Handle> {
    const { method, protocol, hostname, port, path, headers } = request;
    const origin = `${protocol}//${hostname}${port ? `:${port}` : ''}`;
    const traced = [method, origin + path, headers['x-amz-target']].filter(Boolean).join(' ');
    const proxy = proxyFromEnvironment(origin, process.env);
    const startedAt = performance.now();
    try {
      const result = await (proxy ? this.#through(proxy).handle(request, options) : super.handle(request, options));
      traceRequest(traced, result.response.statusCode, startedAt);
      return result;
    } catch (error) {
      traceRequest(traced, errorCode(error) ?? 'failed', startedAt);
      throw error;
    }
  }

  override destroy(): void {
    super.destroy();
    this.#proxied?.destroy();
    // A tunnel that the proxy never answered would keep the process alive.
    this.#closing.abort();
  }

  #through(proxy: string): NodeHttpHandler {
    setMaxListeners(0, this.#closing.signal);
    this.#proxied ??= new NodeHttpHandler({
      ...this.#timeouts,
      httpsAgent: new TunnelAgent(proxy, this.#closing.signal),
    });
    return this.#proxied;
  }
}
