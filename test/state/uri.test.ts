import { expect, test } from 'vitest';
import { matchesSource, s3Scope, stateUri } from '../../lib/state/uri.ts';

const FOLDER = '/home/sandbox/config';

test.each([
  ['S3://bucket/env:/a b//c', 's3://bucket/env:/a b//c'],
  ['./live/../a.tfstate', `${FOLDER}/a.tfstate`],
  ['/var/a.tfstate', '/var/a.tfstate'],
])('%s is spelled %s', (argument, uri) => {
  expect(stateUri(argument, FOLDER)).toBe(uri);
});

test.each([
  ['s3://b/net/**/*.tfstate', [], 's3://b/net/a.tfstate', true],
  ['s3://b/net/*.tfstate', [], 's3://b/net/x/a.tfstate', false],
  ['s3://b/**', [], 's3://bb/a.tfstate', false],
  ['s3://b/**', [], 's3://b/a.tfstate.tflock', false],
  ['s3://b/**', [], 's3://b/a.tfstate.backup', false],
  ['s3://b/**', [], 's3://b/.hidden/a', true],
  ['s3://b/env:/*/net', [], 's3://b/env:/dev/net', true],
  ['s3://b/net', [], 's3://b/env:/dev/net', false],
  ['s3://b/**', ['**/sandbox/**'], 's3://b/sandbox/a', false],
  ['s3://b/teams/**', ['teams/old'], 's3://b/teams/old/a', false],
  ['s3://b/teams/**', ['old/*'], 's3://b/teams/old/a', false],
  ['s3://b/**', ['s3://b/old/**'], 's3://b/old/a', false],
  ['s3://sandbox/**', ['**/sandbox/**'], 's3://sandbox/a', true],
  ['**/*.tfstate', [], 's3://b/a.tfstate', false],
  ['**/*.tfstate', ['**/sandbox/**'], `${FOLDER}/a.tfstate`, true],
  ['**/*.tfstate', ['./old/**'], 'old/a.tfstate', false],
  ['../live/**', ['**/sandbox/**'], '../live/sandbox/a', false],
  ['../live/**', [], '/home/sandbox/live/a', true],
])('whether %s less %j holds %s is %s', (uri, exclude, state, expected) => {
  expect(matchesSource(state, { uri, exclude }, FOLDER)).toBe(expected);
});

test.each([
  ['s3://b/**', { bucket: 'b', prefix: '' }],
  ['s3://b/net/prod-*/x', { bucket: 'b', prefix: 'net/prod-' }],
  ['s3://b/{a,b}/x', { bucket: 'b', prefix: '' }],
  ['s3://b/net/a.tfstate', { bucket: 'b', prefix: 'net/a.tfstate' }],
  ['./a.tfstate', undefined],
])('%s needs %j', (uri, scope) => {
  expect(s3Scope({ uri })).toEqual(scope);
});
