import { expect, it } from 'vitest';
import { resolveCredentials } from '../../lib/config/credentials.ts';

it.each(['abc.def\n', 'abc.def\r\n', '\uFEFF abc.def ', 'abc.\ndef'])(
  'reads the token %j without its white space, and leaves a password as it is',
  async (typed) => {
    const credentials = await resolveCredentials({}, { token: ['T'], password: ['P'] }, { T: typed, P: typed });
    expect(credentials).toEqual({ token: 'abc.def', password: typed });
  },
);
