import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import pRetry from 'p-retry';
import * as z from 'zod';
import { awsFailure, clientSettings, regionOfArn } from '../aws/clients.ts';
import type { RunRequest } from '../contract/run.ts';
import { DriftwallError } from '../errors.ts';
import type { RunResult } from '../findings/schema.ts';
import { reportSchema, ruleRowSchema } from '../findings/schema.ts';
import { pack, unpack } from './packing.ts';
import { askSchema, type Call, MOST_ASK_BYTES, MOST_PACKED_BYTES, type Reply, replySchema } from './protocol.ts';

/** Longer than the function lives. */
const SILENCE_MS = 75_000;
const NETWORK_ATTEMPTS = 6;
const CRASH_RETRIES = { retries: 2, minTimeout: 500 };

const resultSchema = z.object({ report: reportSchema, rules: z.array(ruleRowSchema) });
const crashSchema = z.object({ errorType: z.string(), errorMessage: z.string() }).partial().catch({});

export interface GateAddress {
  /** A name or an ARN. */
  functionName: string;
  region?: string;
}

class Crash extends DriftwallError {}

/** Runs a check in the deployed stack. Every call carries the run's id, so one that is sent again joins the same run. */
export async function runInStack({ functionName, region }: GateAddress, request: RunRequest): Promise<RunResult> {
  const settings = await clientSettings({ region: regionOfArn(functionName) ?? region }, SILENCE_MS);
  const client = new LambdaClient({ ...settings, maxAttempts: NETWORK_ATTEMPTS });
  const send = (call: Call): Promise<Reply> =>
    pRetry(() => invoke(client, functionName, call), {
      ...CRASH_RETRIES,
      shouldRetry: ({ error }) => error instanceof Crash,
    });

  try {
    let packed = Buffer.alloc(0);
    let reply = await send({ id: request.id, ask: packAsk(request), offset: 0 });
    for (;;) {
      if (reply.status === 'failed') throw new DriftwallError(reply.message);
      if (reply.status === 'finished') {
        packed = Buffer.concat([packed, Buffer.from(reply.part, 'base64')]);
        if (packed.length >= reply.size) return parseResult(packed, functionName, request.id);
      }
      reply = await send({ id: request.id, offset: packed.length });
    }
  } finally {
    client.destroy();
  }
}

/** The stack keeps time by its own clock. */
function packAsk({ id, startedAt, ...request }: RunRequest): string {
  const ask = askSchema.parse(request);
  const packed = pack(ask);
  if (packed.length <= MOST_PACKED_BYTES && Buffer.byteLength(JSON.stringify(ask)) <= MOST_ASK_BYTES)
    return packed.toString('base64');
  throw new DriftwallError(
    `The plan creates too much to send: the limit is ${MOST_ASK_BYTES / 2 ** 20} MB of addresses and names, and ${MOST_PACKED_BYTES / 2 ** 20} MB once zipped. Use "driftwall check".`,
  );
}

async function invoke(client: LambdaClient, FunctionName: string, call: Call): Promise<Reply> {
  const { FunctionError, Payload } = await client
    .send(new InvokeCommand({ FunctionName, Payload: JSON.stringify(call) }))
    .catch((error) => {
      if (error.name !== 'ResourceNotFoundException')
        throw awsFailure(error, `invoke ${FunctionName}`, 'lambda:InvokeFunction');
      throw new DriftwallError(
        `This account and region have no function ${FunctionName}. Deploy the stack, or check AWS_REGION and "stack.name", or give --function.`,
      );
    });
  const answer = orUndefined(() => JSON.parse(Payload?.transformToString() ?? ''));
  if (FunctionError) {
    // Only driftwall's own messages are known to hold no secret.
    const { errorType = FunctionError, errorMessage } = crashSchema.parse(answer);
    const cause =
      errorType === 'DriftwallError' ? errorMessage : `${errorType}. Its log has more under run id ${call.id}.`;
    throw new Crash(`The function ${FunctionName} failed: ${cause}`);
  }
  const { data: reply } = replySchema.safeParse(answer);
  if (!reply) throw unreadable(FunctionName);
  return reply;
}

function parseResult(packed: Uint8Array, functionName: string, id: string): RunResult {
  const result = orUndefined(() => unpack(packed));
  if (resultSchema.safeParse(result).data?.report.run.id !== id) throw unreadable(functionName);
  // The schema's copy would lose the order of keys, and what a newer stack has added.
  return result as RunResult;
}

function unreadable(functionName: string): DriftwallError {
  return new DriftwallError(
    `The answer of ${functionName} cannot be read. Check that it is driftwall's function, of the same version as this command.`,
  );
}

function orUndefined(parse: () => unknown): unknown {
  try {
    return parse();
  } catch {
    return undefined;
  }
}
