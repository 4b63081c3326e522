import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { XMLParser } from 'fast-xml-parser';
import pRetry from 'p-retry';
import { condaTool } from './tools.ts';

export const ACCOUNT = '123456789012';
export const REGION = 'us-east-1';

const PACKAGES = ['moto=5.1.22', 'flask', 'flask-cors', 'antlr-python-runtime=4.13.2', 'jsonpath-ng', 'cfn-lint'];
const INVOKE = /^\/2015-03-31\/functions\/([^/]+)\/invocations/;

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

async function freePort() {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

/** Passes everything to moto except Lambda's Invoke, which moto can only run in Docker. */
function createRelay(motoPort, functions) {
  return createServer(async (incoming, response) => {
    const { method, url: path, headers } = incoming;
    const name = decodeURIComponent(INVOKE.exec(path)?.[1] ?? '').replace(/.*:function:/, '');
    if (!name) {
      const outgoing = request({ host: '127.0.0.1', port: motoPort, method, path, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      );
      incoming.pipe(outgoing.on('error', () => response.destroy()));
    } else if (functions.has(name)) {
      const { failed, payload } = await functions.get(name)(await text(incoming));
      response.writeHead(200, failed ? { 'X-Amz-Function-Error': 'Unhandled' } : {}).end(payload);
    } else {
      response.writeHead(404, { 'X-Amzn-ErrorType': 'ResourceNotFoundException' }).end('{}');
    }
  });
}

/** An empty AWS on loopback. Put a function in `functions` to have Invoke run it. */
export async function startMoto() {
  const python = join(await condaTool('moto', PACKAGES), 'python');
  const functions = new Map();
  const motoPort = await freePort();
  const relay = createRelay(motoPort, functions);
  const port = await listen(relay);
  const url = `http://127.0.0.1:${port}`;
  const env = {
    PATH: process.env.PATH,
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_REGION: REGION,
    AWS_ENDPOINT_URL: url,
    // moto finds a template's bucket only in a URL whose host is a name.
    AWS_ENDPOINT_URL_S3_FOR_CLOUDFORMATION: `http://localhost:${port}`,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    CDK_DISABLE_CLI_TELEMETRY: 'true',
    CDK_DISABLE_VERSION_CHECK: 'true',
  };
  const server = spawn(python, [join(import.meta.dirname, 'moto-server.py'), '-H', '127.0.0.1', '-p', `${motoPort}`], {
    stdio: 'ignore',
    env: {
      ...env,
      // Where moto's state machines send their Lambda tasks.
      MOTO_PORT: `${port}`,
      MOTO_IAM_LOAD_MANAGED_POLICIES: 'true',
      MOTO_EC2_LOAD_DEFAULT_AMIS: 'false',
      DOCKER_HOST: `tcp://127.0.0.1:${port}`,
    },
  });
  const stop = () => server.kill();
  process.once('exit', stop);
  await pRetry(() => fetch(`${url}/moto-api/config`), { retries: 240, factor: 1, minTimeout: 500 });

  const control = (path, type, body) =>
    fetch(`${url}/moto-api/${path}`, { method: 'POST', headers: { 'content-type': type }, body });
  return {
    env,
    python,
    functions,
    /** Settings for an SDK client. */
    settings: { endpoint: url, region: REGION, credentials: { accessKeyId: 'test', secretAccessKey: 'test' } },

    /** Calls a service for which the project has no client, while permissions are not checked. */
    async query(service, parameters, accessKeyId = 'test') {
      const authorization = `AWS4-HMAC-SHA256 Credential=${accessKeyId}/20260101/${REGION}/${service}/aws4_request`;
      const reply = await fetch(url, {
        method: 'POST',
        headers: { authorization },
        body: new URLSearchParams(parameters),
      });
      const body = await reply.text();
      if (!reply.ok) throw new Error(`${parameters.Action}: ${body}`);
      const parser = new XMLParser({ parseTagValue: false, isArray: (name) => name === 'member' });
      const response = parser.parse(body)[`${parameters.Action}Response`];
      return response[`${parameters.Action}Result`] ?? response;
    },

    runStateMachines: (isOn) =>
      control('config', 'application/json', `{"stepfunctions":{"execute_state_machine":${isOn}}}`),

    /** Checks every call against IAM until `work` is done. */
    async withPermissions(work) {
      await control('reset-auth', 'text/plain', '0');
      try {
        return await work();
      } finally {
        await control('reset-auth', 'text/plain', 'inf');
      }
    },

    async close() {
      process.off('exit', stop);
      relay.close().closeAllConnections();
      if (stop()) await once(server, 'exit');
    },
  };
}
