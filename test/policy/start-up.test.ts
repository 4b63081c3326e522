import { expect, test, vi } from 'vitest';
import { checkNsx } from './support.ts';

vi.mock('@bufbuild/cel', () => {
  throw new Error('CEL was loaded');
});

test('only a run that has checks loads CEL', async () => {
  const flows = [{ id: 'a', from: 'any', to: 'group:db', service: 'any', expect: 'deny' }];
  const checks = [{ id: 'a', on: 'firewall-rule', require: true }];
  expect(await checkNsx()).toMatchObject({ problems: [] });
  expect(await checkNsx({ policy: { flows } })).toMatchObject({ problems: [] });
  expect((await checkNsx({ policy: { checks } })).error.cause.message).toBe('CEL was loaded');
});
