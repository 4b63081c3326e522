import { afterEach, describe, expect, test, vi } from 'vitest';
import { fakeS3, s3Error } from '../support/fake-s3.ts';
import { fixture, LOCK, LOCKED, read, stateOf, urisOf } from './support.ts';

const state = stateOf();
const objects = { 'b/net/a.tfstate': state, 'b/net/b.tfstate': state, 'b/net/c.tfstate': state };
const [A, B, C] = Object.keys(objects).map((path) => `s3://${path}`);
const NET = 's3://b/net/*.tfstate';

const json = (body, status = 200) => ({ status, body: JSON.stringify(body) });
const sent = (s3, operation) => s3.requests.filter((request) => request.operation === operation);
const regionOf = ({ headers }) => headers.authorization.split('/')[2];
const onB = (reply) => (request, proceed) => (request.key === 'net/b.tfstate' ? reply(proceed()) : undefined);
const onPage2 = (reply) => (request, proceed) =>
  request.url.searchParams.has('continuation-token') ? reply(proceed()) : undefined;
const problem = (uri, cause) => [{ state: uri, message: expect.stringMatching(cause) }];

function once(fault) {
  let isSpent = false;
  return (request, proceed) => {
    const reply = isSpent ? undefined : fault(request, proceed);
    isSpent ||= reply !== undefined;
    return reply;
  };
}

afterEach(() => vi.unstubAllEnvs());

describe('finding states', () => {
  test.each([
    ['s3://b/net/main.tfstate', ['net/main.tfstate']],
    ['s3://b/env:/*/net/main.tfstate', ['env:/dev/net/main.tfstate']],
    ['s3://b/**/*.tfstate', ['env:/dev/net/main.tfstate', 'net/a+b & é%.tfstate', 'net/main.tfstate']],
    ['s3://b/teams/', ['teams/blue/web']],
    [{ uri: 's3://b/**', exclude: ['**/net/**'] }, ['teams/blue/web']],
  ])('%j finds its states across pages', async (source, keys) => {
    await fakeS3({
      pageSize: 2,
      objects: {
        'b/env:/dev/net/main.tfstate': state,
        'b/net/a+b & é%.tfstate': state,
        'b/net/main.tfstate': state,
        'b/net/main.tfstate.backup': state,
        'b/teams/blue/': '',
        'b/teams/blue/web': state,
        'b/teams/notes.txt': 'hello',
      },
    });
    const found = await read(source);
    expect(found.problems).toEqual([]);
    expect(urisOf(found)).toEqual(keys.map((key) => `s3://b/${key}`));
  });

  test('each state is fetched once, and the second look only lists', async () => {
    const s3 = await fakeS3({ objects });
    const { changedSinceRead } = await read([NET, A]);
    expect(await changedSinceRead()).toEqual([]);
    expect(sent(s3, 'GetObject')).toHaveLength(3);
    expect(s3.requests).toHaveLength(3 + 2 * 2);
    expect(sent(s3, 'ListObjectsV2').every(({ url }) => url.searchParams.get('prefix').startsWith('net/'))).toBe(true);
  });

  test('a role is assumed once, and signs every request', async () => {
    const credentials =
      '<AccessKeyId>ASSUMED</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>';
    const body = `<AssumeRoleResponse><AssumeRoleResult><Credentials>${credentials}</Credentials></AssumeRoleResult></AssumeRoleResponse>`;
    const s3 = await fakeS3({ objects, fault: ({ operation }) => (operation === 'AssumeRole' ? { body } : undefined) });
    const found = await read([A, B].map((uri) => ({ uri, role: 'arn:aws:iam::222222222222:role/reader' })));
    expect(urisOf(found)).toEqual([A, B]);
    expect(s3.requests.map(({ headers }) => headers.authorization.includes('=ASSUMED/'))).toEqual([
      false,
      true,
      true,
      true,
      true,
    ]);
  });

  test('a bucket and its lock table are found in another region, even with no region set', async () => {
    vi.stubEnv('AWS_REGION', undefined);
    vi.stubEnv('AWS_DEFAULT_REGION', undefined);
    const s3 = await fakeS3({ objects });
    s3.fault = (request, proceed) => {
      if (request.operation === 'BatchGetItem') return json({ Responses: { locks: [] } });
      const reply = regionOf(request) === 'eu-west-2' ? proceed() : s3Error(301, 'PermanentRedirect');
      return { ...reply, headers: { ...reply.headers, 'x-amz-bucket-region': 'eu-west-2' } };
    };
    expect(urisOf(await read({ uri: NET, lockTable: 'locks' }))).toEqual([A, B, C]);
    expect(sent(s3, 'BatchGetItem').map(regionOf)).toEqual(['eu-west-2']);
  });

  test('a passphrase is fetched from Secrets Manager once', async () => {
    const sealed = fixture('opentofu-encrypted-aliased.tfstate');
    const s3 = await fakeS3({ objects: { 'b/a': sealed, 'b/b': sealed } });
    s3.fault = ({ operation }) =>
      operation === 'GetSecretValue' ? json({ SecretString: 'driftwall-sample-passphrase' }) : undefined;
    expect((await read({ uri: 's3://b/*', passphrase: { secret: 'tofu' } })).states).toHaveLength(2);
    expect(sent(s3, 'GetSecretValue')).toHaveLength(1);
  });
});

describe('faults', () => {
  test.each([
    ['throttling', onB(() => s3Error(503, 'SlowDown'))],
    ['a server error', onPage2(() => s3Error(500, 'InternalError'))],
    ['a state that breaks off', onB((reply) => ({ ...reply, cutAt: 20 }))],
    ['a page that breaks off', onPage2((reply) => ({ ...reply, cutAt: 200 }))],
  ])('%s is ridden out when it passes', async (_, fault) => {
    await fakeS3({ objects, pageSize: 2, fault: once(fault) });
    const found = await read(NET);
    expect([urisOf(found), found.problems]).toEqual([[A, B, C], []]);
  });

  test.each([
    ['denied', () => s3Error(403, 'AccessDenied'), /Allow s3:GetObject/],
    [
      'denied its KMS key',
      () => s3Error(403, 'AccessDenied', 'not authorized to perform: kms:Decrypt'),
      /Allow kms:Decrypt/,
    ],
    ['always throttled', () => s3Error(503, 'SlowDown'), /throttling/],
    ['gone', () => s3Error(404, 'NoSuchKey'), /removed/],
    ['always cut off', (reply) => ({ ...reply, cutAt: 20 }), /cut off/],
    ['a login page', () => ({ body: '<html>Log in</html>' }), /not valid JSON/],
  ])('a state that is %s costs only itself', async (_, reply, cause) => {
    vi.stubEnv('AWS_MAX_ATTEMPTS', '2');
    await fakeS3({ objects, fault: onB(reply) });
    const found = await read(NET);
    expect([urisOf(found), found.problems]).toEqual([[A, C], problem(B, cause)]);
  });

  test.each([
    ['a login page', { body: '<html>Log in</html>' }],
    ['an empty reply', { body: '' }],
  ])('%s in place of a state of any name is not passed over', async (_, reply) => {
    await fakeS3({
      objects: { 'b/a': state, 'b/b.json': state },
      fault: ({ key }) => (key === 'b.json' ? reply : undefined),
    });
    expect((await read('s3://b/*')).problems).toMatchObject([{ state: 's3://b/b.json' }]);
  });

  test.each([
    ['denied', () => s3Error(403, 'AccessDenied'), /list s3:\/\/b\/net\/.*Allow s3:ListBucket/],
    ['a login page', () => ({ body: '<html><body>Log in</body></html>' }), /no listing/],
    ['empty', () => ({ body: '' }), /no listing/],
    ['half a document', (reply) => ({ ...reply, body: reply.body.split('<Contents>')[0] }), /cut off/],
  ])('a second page that is %s fails the whole pattern', async (_, reply, cause) => {
    await fakeS3({ objects, pageSize: 2, fault: onPage2(reply) });
    expect(await read(NET)).toMatchObject({ states: [], problems: problem(NET, cause) });
  });

  test('a page that repeats is a problem', async () => {
    let first = null;
    await fakeS3({ objects, pageSize: 2, fault: (_, proceed) => (first ??= proceed()) });
    expect((await read(NET)).problems).toEqual(problem(NET, /repeated a page/));
  });

  test('a missing bucket or an empty prefix costs only its own source', async () => {
    await fakeS3({ objects });
    const found = await read(['s3://typo/**', 's3://b/none/**', A]);
    expect(urisOf(found)).toEqual([A]);
    expect(found.problems).toEqual([
      ...problem('s3://typo/**', /no such bucket/),
      ...problem('s3://b/none/**', /No state matches/),
    ]);
  });

  test('the deadline ends a download that stalls', async () => {
    const deadline = new AbortController();
    const stall = (reply) => {
      setTimeout(() => deadline.abort(), 100);
      return { ...reply, stallAt: 20 };
    };
    await fakeS3({ objects, fault: onB(stall) });
    expect((await read(B, { deadline: deadline.signal })).problems).toEqual(problem(B, /deadline/));
  });
});

describe('locks', () => {
  const row = { LockID: { S: 'b/net/b.tfstate' }, Info: { S: JSON.stringify(LOCK) } };
  const source = { uri: NET, lockTable: 'locks' };

  test('a lock file leaves its state out, even before the first write', async () => {
    await fakeS3({ objects: { ...objects, 'b/net/b.tfstate.tflock': LOCK, 'b/net/new.tfstate.tflock': LOCK } });
    const found = await read(NET);
    expect(urisOf(found)).toEqual([A, C]);
    expect(found.problems).toEqual([B, 's3://b/net/new.tfstate'].map((uri) => ({ state: uri, message: LOCKED })));
  });

  test('a lock file that cannot be read still locks', async () => {
    const fault = ({ key }) => (key.endsWith('.tflock') ? s3Error(403, 'AccessDenied') : undefined);
    await fakeS3({ objects: { ...objects, 'b/net/b.tfstate.tflock': LOCK }, fault });
    expect((await read(B)).problems).toEqual(problem(B, /locked/));
  });

  test('a table is asked in batches, and again for what it throttled', async () => {
    const many = Object.fromEntries(Array.from({ length: 120 }, (_, index) => [`b/net/${index}.tfstate`, state]));
    const s3 = await fakeS3({ objects: { ...objects, ...many } });
    s3.fault = ({ operation, body }) => {
      if (operation !== 'BatchGetItem') return undefined;
      const { Keys } = JSON.parse(body).RequestItems.locks;
      const locked = Keys.filter(({ LockID }) => LockID.S === row.LockID.S);
      if (Keys.length === 1) return json({ Responses: { locks: [row] } });
      return json({ Responses: { locks: [] }, UnprocessedKeys: locked.length ? { locks: { Keys: locked } } : {} });
    };
    expect((await read(source)).problems).toEqual([{ state: B, message: LOCKED }]);
    expect(sent(s3, 'BatchGetItem').map(({ body }) => JSON.parse(body).RequestItems.locks.Keys.length)).toEqual([
      100, 23, 1,
    ]);
  });

  test('a role that may only get single items still sees the lock', async () => {
    const s3 = await fakeS3({ objects });
    s3.fault = ({ operation, body }) => {
      if (operation === 'BatchGetItem') return json({ __type: 'AccessDeniedException' }, 400);
      if (operation === 'GetItem') return json(JSON.parse(body).Key.LockID.S === row.LockID.S ? { Item: row } : {});
    };
    expect((await read(source)).problems).toEqual([{ state: B, message: LOCKED }]);
  });

  test.each([
    ['AccessDeniedException', /Allow dynamodb:BatchGetItem/],
    ['ResourceNotFoundException', /no lock table locks/],
  ])('no state is trusted when the table answers %s', async (__type, cause) => {
    await fakeS3({
      objects,
      fault: ({ operation }) => (operation.endsWith('Item') ? json({ __type }, 400) : undefined),
    });
    expect(await read(source)).toMatchObject({ states: [], problems: problem(NET, cause) });
  });
});

describe('during the run', () => {
  test('states that were rewritten, locked, removed or added are named', async () => {
    const s3 = await fakeS3({ objects });
    const { changedSinceRead } = await read(NET);
    s3.put('b/net/a.tfstate', stateOf(undefined, 2));
    s3.put('b/net/b.tfstate.tflock', LOCK);
    s3.delete('b/net/c.tfstate');
    s3.put('b/net/d.tfstate', state);
    expect(await changedSinceRead()).toEqual([
      ...problem(A, /rewritten/),
      ...problem(B, /locked by ci@host/),
      ...problem(C, /removed/),
      ...problem('s3://b/net/d.tfstate', /appeared/),
    ]);
  });

  test('a state that cannot be listed again is in doubt', async () => {
    const s3 = await fakeS3({ objects });
    const { changedSinceRead } = await read('s3://b/net/a*');
    s3.fault = () => s3Error(403, 'AccessDenied');
    expect(await changedSinceRead()).toEqual([
      ...problem('s3://b/net/a*', /denied/),
      ...problem(A, /may have changed/),
    ]);
  });
});
