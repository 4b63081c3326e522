import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { PROJECT } from '../../scripts/bundle.ts';
import { generatedFiles } from '../../scripts/generated/index.ts';

it.each(await generatedFiles())('has %s as "npm run generate" makes it', async (path, content) => {
  expect(await readFile(join(PROJECT, path), 'utf8')).toBe(content);
});
