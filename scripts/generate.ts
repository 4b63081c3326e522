import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PROJECT } from './bundle.ts';
import { generatedFiles } from './generated/index.ts';

for (const [path, content] of await generatedFiles()) {
  await mkdir(dirname(join(PROJECT, path)), { recursive: true });
  await writeFile(join(PROJECT, path), content);
}
