import { join } from 'node:path';
import { bundleCommandLine, PROJECT } from './bundle.ts';

const dist = join(PROJECT, 'dist');

await bundleCommandLine(join(dist, 'bin'));
