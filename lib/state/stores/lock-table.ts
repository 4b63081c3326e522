import { setTimeout as sleep } from 'node:timers/promises';
import { type AttributeValue, BatchGetItemCommand, DynamoDBClient, GetItemCommand } from '@aws-sdk/client-dynamodb';
import { type AwsAccess, awsFailure, clientSettings, regionOfArn } from '../../aws/clients.ts';
import { DriftwallError } from '../../errors.ts';
import { withinTime } from './time-limit.ts';

const KEYS_PER_BATCH = 100;
const BATCH_SECONDS = 30;

type Item = Record<string, AttributeValue>;

/** Terraform's record of each lock that is held, by its id: `bucket/key`. */
export async function readLockTable(
  table: string,
  ids: readonly string[],
  access: AwsAccess,
  deadline?: AbortSignal,
): Promise<Map<string, string>> {
  const client = new DynamoDBClient(await clientSettings({ ...access, region: regionOfArn(table) ?? access.region }));
  const locks = new Map<string, string>();
  try {
    for (let start = 0; start < ids.length; start += KEYS_PER_BATCH) {
      const keys = ids.slice(start, start + KEYS_PER_BATCH).map((id) => ({ LockID: { S: id } }));
      const items = await withinTime(BATCH_SECONDS, deadline, (signal) =>
        getBatch(client, table, keys, signal).catch((error: Error) =>
          // The policy that Terraform documents for its own role allows GetItem but no batches.
          error.name === 'AccessDeniedException' ? getEach(client, table, keys, signal) : Promise.reject(error),
        ),
      );
      for (const { LockID, Info } of items) locks.set(LockID?.S ?? '', Info?.S ?? '');
    }
    return locks;
  } catch (error) {
    if (error instanceof Error && error.name === 'ResourceNotFoundException') {
      throw new DriftwallError(`There is no lock table ${table}. Check "lockTable" and "region".`);
    }
    throw awsFailure(error, `read the lock table ${table}`, 'dynamodb:BatchGetItem');
  } finally {
    client.destroy();
  }
}

async function getBatch(
  client: DynamoDBClient,
  table: string,
  Keys: Item[],
  abortSignal: AbortSignal,
): Promise<Item[]> {
  const command = new BatchGetItemCommand({ RequestItems: { [table]: { Keys, ConsistentRead: true } } });
  const { Responses, UnprocessedKeys = {} } = await client.send(command, { abortSignal });
  if (!Responses)
    throw new DriftwallError(`The reply about the lock table ${table} is not DynamoDB's. Check any proxy.`);
  const items = Object.values(Responses).flat();
  const throttled = Object.values(UnprocessedKeys).flatMap((request) => request.Keys ?? []);
  if (throttled.length === 0) return items;
  await sleep(250, undefined, { signal: abortSignal });
  return [...items, ...(await getBatch(client, table, throttled, abortSignal))];
}

async function getEach(
  client: DynamoDBClient,
  TableName: string,
  keys: Item[],
  abortSignal: AbortSignal,
): Promise<Item[]> {
  const replies = keys.map((Key) =>
    client.send(new GetItemCommand({ TableName, Key, ConsistentRead: true }), { abortSignal }),
  );
  return (await Promise.all(replies)).flatMap(({ Item }) => (Item ? [Item] : []));
}
