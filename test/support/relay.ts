import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/**
 * Stands in front of a simulator, and lets `intercept` take over any request. It is called with the request's number,
 * a signature that its retries share, the socket's response, and `pass()`, which asks the simulator.
 */
export async function relay(simulator, intercept) {
  let count = 0;
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { method, url: new URL(`http://${headers.host}${url}`), headers, body: await text(incoming) };
    const signature = `${method} ${url} ${request.body}`;
    const reply = await intercept({
      index: count++,
      request,
      signature,
      response,
      pass: async () => simulator(request),
    });
    if (reply) response.writeHead(reply.status ?? 200, reply.headers).end(reply.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    count: () => count,
    close: () => server.close().closeAllConnections(),
  };
}
