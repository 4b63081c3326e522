import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface SimulatedRequest {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface SimulatedReply {
  /** Default: 200. */
  status?: number;
  headers?: Record<string, string | string[]>;
  body?: string;
}

/** A simulated manager. */
export type Simulator = (request: SimulatedRequest) => SimulatedReply | Promise<SimulatedReply>;

export interface Served {
  url: string;
  /** Every request so far. */
  requests: SimulatedRequest[];
  close(): Promise<void>;
}

/** Serves a simulator over HTTP on a free loopback port. */
export async function serve(simulator: Simulator): Promise<Served> {
  const requests: SimulatedRequest[] = [];
  const server = createServer(async (incoming, response) => {
    try {
      const { method = 'GET', url = '/', headers } = incoming;
      const request = { method, url: new URL(`http://${headers.host}${url}`), headers, body: await text(incoming) };
      requests.push(request);
      const reply = await simulator(request);
      response.writeHead(reply.status ?? 200, reply.headers).end(reply.body);
    } catch (error) {
      response.writeHead(500).end(String(error));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
