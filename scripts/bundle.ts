import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import * as pageAssets from '../lib/report/formats/html/assets.ts';

export const PROJECT = resolve(import.meta.dirname, '..');

/** The web page's style and script are files beside the source, which a bundle must carry in itself. */
const INLINE_PAGE_ASSETS: Plugin = {
  name: 'inline-page-assets',
  setup: (build) =>
    build.onLoad({ filter: /[\\/]html[\\/]assets\.ts$/ }, () => ({
      contents: JSON.stringify({ ...pageAssets }),
      loader: 'json',
    })),
};

/** Half of zod is messages in other languages, which esbuild cannot tell are unused. English is imported apart. */
const DROP_ZOD_LOCALES: Plugin = {
  name: 'drop-zod-locales',
  setup: (build) =>
    build.onLoad({ filter: /[\\/]zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents: 'export {};' })),
};

const SHARED: BuildOptions = {
  absWorkingDir: PROJECT,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  // Names are kept, because the message for an unexpected error says which function it came from.
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: 'warning',
  plugins: [INLINE_PAGE_ASSETS, DROP_ZOD_LOCALES],
};

/** Splitting keeps `await import()` lazy. Bundled CommonJS libraries need a `require` for Node's own modules. */
const MODULES: BuildOptions = {
  format: 'esm',
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
};

export function bundleCommandLine(outdir: string): Promise<void> {
  return bundle(outdir, { ...MODULES, entryPoints: ['bin/driftwall.ts'] });
}

export async function bundleFunctions(outdir: string): Promise<void> {
  await bundle(outdir, { ...MODULES, entryPoints: ['functions/*.ts'], outExtension: { '.js': '.mjs' } });
}

/** CommonJS, which both kinds of CDK app can load, and Jest too. It must use the app's own copy of the CDK. */
export async function bundleConstruct(outdir: string): Promise<void> {
  await bundle(outdir, {
    format: 'cjs',
    entryPoints: { index: 'lib/cdk/index.ts', app: 'bin/app.ts' },
    // Node prints the line that an uncaught error came from, which must not be the whole bundle.
    minifyWhitespace: false,
    external: ['aws-cdk-lib', 'constructs'],
    // A bundled library passes its URL to `createRequire`, which takes a path as well.
    define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__filename' },
  });
  await writeFile(join(outdir, 'package.json'), '{ "type": "commonjs" }\n');
}

/** Replaces `outdir` only once the bundle is whole, so that a failed build leaves the last one. */
async function bundle(outdir: string, options: BuildOptions): Promise<void> {
  const { outputFiles } = await build({ ...SHARED, ...options, outdir, write: false });
  await rm(outdir, { recursive: true, force: true });
  for (const { path, contents, text } of outputFiles) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, contents, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
}
