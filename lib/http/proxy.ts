import type { ClientRequest } from 'node:http';
import { BlockList, isIP, type Socket } from 'node:net';
import { unescape as decodeUrl } from 'node:querystring';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { DriftwallError, errorCode } from '../errors.ts';
import { HttpError } from './failure.ts';
import { basicAuthorization } from './session.ts';

export type TunnelOptions = Parameters<HttpsProxyAgent<string>['connect']>[1];

type Variables = Readonly<Record<string, string | undefined>>;

/** Tunnels with CONNECT. What goes wrong at the proxy is thrown as such, and never passes for the server's answer. */
export class TunnelAgent extends HttpsProxyAgent<string> {
  constructor(proxy: string, closing?: AbortSignal) {
    const { origin, username, password } = new URL(proxy);
    // The login stays out of the URL, which the library prints when DEBUG is set.
    const headers = username
      ? { 'Proxy-Authorization': basicAuthorization(decodeUrl(username), decodeUrl(password)) }
      : undefined;
    super(origin, { keepAlive: true, rejectUnauthorized: true, headers, signal: closing });
  }

  override async connect(request: ClientRequest, options: TunnelOptions): Promise<Socket> {
    let status: number | undefined;
    request.once('proxyConnect', ({ statusCode }) => {
      status = statusCode;
    });
    let code = 'no answer';
    try {
      const socket = await super.connect(request, options);
      if (status === 200) return socket;
    } catch (error) {
      code = errorCode(error) ?? code;
    }
    throw proxyFailure(this.proxy.host, status, code);
  }
}

/** It does not name the server, whose address may be a secret. */
function proxyFailure(proxy: string, status: number | undefined, code: string): HttpError {
  if (status === undefined) {
    const message = `Could not connect to the proxy ${proxy} (${code}). Check its address, and that it is up and reachable.`;
    return new HttpError(message, 'passing');
  }
  if (status >= 500) {
    const message = `The proxy ${proxy} could not reach the server (${status}). Check the url, and that the server is up.`;
    return new HttpError(message, 'passing');
  }
  const cure =
    status === 407
      ? 'It wants a login, written as http://USER:PASSWORD@HOST:PORT.'
      : "Have it allow CONNECT to the server's host and port.";
  return new HttpError(`The proxy ${proxy} refused the connection (${status}). ${cure}`, 'other');
}

/** The proxy that `HTTPS_PROXY` and `NO_PROXY` choose for a URL. Plain HTTP is for loopback, and takes none. */
export function proxyFromEnvironment(url: string, variables: Variables): string | undefined {
  const destination = new URL(url);
  const proxy = (variables.https_proxy || variables.HTTPS_PROXY)?.trim();
  if (!proxy || destination.protocol !== 'https:') return undefined;
  const exceptions = (variables.no_proxy || variables.NO_PROXY || '').toLowerCase().split(/[\s,]+/);
  if (exceptions.some((exception) => covers(exception, destination))) return undefined;
  const whole = proxy.includes('://') ? proxy : `http://${proxy}`;
  if (/^https?:/i.test(whole) && URL.canParse(whole)) return whole;
  throw new DriftwallError('HTTPS_PROXY must be a URL such as http://proxy.example.com:3128.');
}

/**
 * As Terraform reads `NO_PROXY`, so that one setting serves both: `example.com` also covers `a.example.com`, and an
 * entry may be a CIDR. The libraries for Node take a bare domain for that one host.
 */
function covers(exception: string, { hostname, port }: URL): boolean {
  const host = hostname.replace(/^\[|\]$/g, '');
  const [, network = '', length] = /^(.+)\/(\d+)$/.exec(exception) ?? [];
  const version = isIP(network);
  if (version) {
    if (isIP(host) !== version || Number(length) > (version === 4 ? 32 : 128)) return false;
    const [range, family] = [new BlockList(), version === 4 ? 'ipv4' : 'ipv6'] as const;
    range.addSubnet(network, Number(length), family);
    return range.check(host, family);
  }
  const [, domain, onlyPort] = /^\*?\.?(.+?)(?::(\d+))?$/.exec(exception) ?? [];
  const isNamed = domain !== undefined && `.${hostname}`.endsWith(`.${domain}`);
  return exception === '*' || exception === host || (isNamed && (!onlyPort || onlyPort === (port || '443')));
}
