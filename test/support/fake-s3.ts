import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const escapeXml = (text) => String(text).replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
const tag = (name, value) => (value === undefined ? '' : `<${name}>${escapeXml(value)}</${name}>`);
const xml = (status, body) => ({
  status,
  headers: { 'content-type': 'application/xml' },
  body: `<?xml version="1.0" encoding="UTF-8"?>\n${body}`,
});

/** An error as S3 words it, for a `fault` to return. */
export function s3Error(status, code, message = code) {
  return xml(status, `<Error>${tag('Code', code)}${tag('Message', message)}</Error>`);
}

/**
 * Serves S3 on loopback, and points AWS_ENDPOINT_URL at it until the test ends. `objects` is keyed by `bucket/key`;
 * values other than text and bytes are stored as JSON. A bucket exists if `buckets` or an object names it.
 *
 * `fault(request, proceed)`, which can also be set later, sees each request first: `{ operation, bucket, key, method,
 * url, headers, body }`. It returns a reply `{ status, headers, body }`, or nothing to let S3 answer; `proceed()` gives
 * S3's answer. A reply with `cutAt` breaks off after that many bytes, and one with `stallAt` stays open there. Calls to
 * other AWS services arrive here too, with the `operation` that they name, for `fault` to answer.
 */
export async function fakeS3({ objects = {}, buckets = [], pageSize = 1000, fault = undefined } = {}) {
  const stored = new Map();
  const known = new Set(buckets);
  const s3 = {
    url: '',
    fault,
    requests: [],
    /** By `bucket/key`: `{ body, etag, modified, headers }`. */
    objects: stored,
    put(path, content, headers = {}) {
      const body = Buffer.from(
        typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
      );
      known.add(path.split('/')[0]);
      stored.set(path, {
        body,
        etag: `"${createHash('md5').update(body).digest('hex')}"`,
        modified: new Date(),
        headers,
      });
    },
    text: (path) => stored.get(path)?.body.toString(),
    delete: (path) => stored.delete(path),
    keys: () => [...stored.keys()].sort(),
  };
  for (const [path, content] of Object.entries(objects)) s3.put(path, content);

  function answer(request) {
    if (!known.has(request.bucket)) return s3Error(404, 'NoSuchBucket');
    return OPERATIONS[request.operation]?.(s3, request, pageSize) ?? s3Error(501, 'NotImplemented');
  }

  const server = createServer(async (incoming, response) => {
    try {
      const request = describe(incoming, await buffer(incoming));
      s3.requests.push(request);
      send(response, (await s3.fault?.(request, () => answer(request))) ?? answer(request));
    } catch (error) {
      send(response, s3Error(500, 'InternalError', String(error)));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  s3.url = `http://127.0.0.1:${server.address().port}`;
  const before = process.env.AWS_ENDPOINT_URL;
  process.env.AWS_ENDPOINT_URL = s3.url;
  onTestFinished(() => {
    process.env.AWS_ENDPOINT_URL = before;
    server.close().closeAllConnections();
  });
  return s3;
}

function describe({ method, url: target, headers }, body) {
  const url = new URL(`http://${headers.host}${target}`);
  const [bucket, ...steps] = target.split('?')[0].slice(1).split('/').map(decodeURIComponent);
  const key = steps.join('/');
  const onObject = { GET: 'GetObject', HEAD: 'HeadObject', PUT: 'PutObject', DELETE: 'DeleteObject' }[method];
  const onBucket = url.searchParams.get('list-type') === '2' ? 'ListObjectsV2' : undefined;
  const elsewhere =
    headers['x-amz-target']?.split('.')[1] ?? new URLSearchParams(bucket ? '' : `${body}`).get('Action');
  return { operation: elsewhere ?? (key ? onObject : onBucket), bucket, key, method, url, headers, body };
}

function send(response, { status = 200, headers = {}, body = '', cutAt, stallAt }) {
  const bytes = Buffer.from(body);
  response.writeHead(status, { 'content-length': bytes.length, ...headers });
  if (cutAt !== undefined) response.write(bytes.subarray(0, cutAt), () => response.socket?.end());
  else if (stallAt !== undefined) response.write(bytes.subarray(0, stallAt));
  else response.end(bytes);
}

function getObject(s3, { bucket, key, headers }) {
  const object = s3.objects.get(`${bucket}/${key}`);
  if (!object) return s3Error(404, 'NoSuchKey');
  const { body, etag, modified } = object;
  if (headers['if-match'] && headers['if-match'] !== etag) return s3Error(412, 'PreconditionFailed');
  const type = object.headers['content-type'] ?? 'binary/octet-stream';
  return { headers: { etag, 'last-modified': modified.toUTCString(), 'content-type': type }, body };
}

function putObject(s3, { bucket, key, headers, body }) {
  const path = `${bucket}/${key}`;
  const existing = s3.objects.get(path);
  if (headers['if-none-match'] === '*' && existing) return s3Error(412, 'PreconditionFailed');
  if (headers['if-match'] && !existing) return s3Error(404, 'NoSuchKey');
  if (headers['if-match'] && headers['if-match'] !== existing.etag) return s3Error(412, 'PreconditionFailed');
  s3.put(path, body, headers);
  return { headers: { etag: s3.objects.get(path).etag } };
}

function deleteObject(s3, { bucket, key }) {
  s3.delete(`${bucket}/${key}`);
  return { status: 204 };
}

function listObjects(s3, { bucket, url: { searchParams: query } }, pageSize) {
  const prefix = query.get('prefix') ?? '';
  const delimiter = query.get('delimiter');
  const token = query.get('continuation-token');
  const after = token ? Buffer.from(token, 'base64').toString() : (query.get('start-after') ?? '');
  const rollUp = (key) => {
    const at = delimiter ? key.indexOf(delimiter, prefix.length) : -1;
    return at < 0 ? key : key.slice(0, at + delimiter.length);
  };
  const keys = s3.keys().filter((path) => path.startsWith(`${bucket}/${prefix}`));
  const names = [...new Set(keys.map((path) => rollUp(path.slice(bucket.length + 1))))].filter((name) => name > after);
  const page = names.slice(0, Math.min(pageSize, Number(query.get('max-keys') ?? 1000)));
  const isTruncated = page.length < names.length;
  const entries = page.map((name) => {
    if (delimiter && name.includes(delimiter, prefix.length))
      return `<CommonPrefixes>${tag('Prefix', name)}</CommonPrefixes>`;
    const { body, etag, modified } = s3.objects.get(`${bucket}/${name}`);
    const fields = [
      tag('Key', name),
      tag('LastModified', modified.toISOString()),
      tag('ETag', etag),
      tag('Size', body.length),
    ];
    return `<Contents>${fields.join('')}</Contents>`;
  });
  const head = [
    tag('Name', bucket),
    tag('Prefix', prefix),
    tag('NextContinuationToken', isTruncated ? Buffer.from(page.at(-1)).toString('base64') : undefined),
    tag('KeyCount', page.length),
    tag('IsTruncated', isTruncated),
  ];
  const namespace = 'http://s3.amazonaws.com/doc/2006-03-01/';
  return xml(200, `<ListBucketResult xmlns="${namespace}">${[...head, ...entries].join('')}</ListBucketResult>`);
}

const OPERATIONS = {
  ListObjectsV2: listObjects,
  GetObject: getObject,
  HeadObject: getObject,
  PutObject: putObject,
  DeleteObject: deleteObject,
};
