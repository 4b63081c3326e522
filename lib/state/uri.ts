import { isAbsolute, posix, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import type { StateSource } from '../config/schema.ts';

const S3_URI = /^s3:\/\/([^/]*)\/?(.*)$/is;
const WILDCARD = /[*?[{]/;

/** What lies beside states and is none: locks, backups, working folders, archives and pictures. */
const NEVER_STATE =
  /\.(?:tflock|lock\.info|tfplan|zip|jar|tar|t?gz|png|jpe?g|pdf)$|\.tfstate[^/]*(?:\.(?:backup|bak|orig)|~)$|(?:^|\/)(?:\.terraform|\.git|node_modules)\/|\/$/i;

export function parseS3Uri(uri: string): { bucket: string; key: string } | undefined {
  const [, bucket, key = ''] = S3_URI.exec(uri) ?? [];
  return bucket === undefined ? undefined : { bucket, key };
}

/** One comparable spelling of a state's place: `s3://bucket/key`, or an absolute path. */
export function stateUri(argument: string, folder: string): string {
  const s3 = parseS3Uri(argument);
  return s3 ? `s3://${s3.bucket}/${s3.key}` : resolve(folder, argument).replaceAll(sep, '/');
}

/** What an S3 source lists and reads: every state and lock file of it has a key that starts with `prefix`. */
export interface S3Scope {
  bucket: string;
  prefix: string;
}

/** Gives nothing for a local source. */
export function s3Scope({ uri }: Pick<StateSource, 'uri'>): S3Scope | undefined {
  const s3 = parseS3Uri(uri);
  return s3 && { bucket: s3.bucket, prefix: s3.key.split(WILDCARD, 1)[0] ?? '' };
}

/** A source's pattern, split where its wildcards start. */
export interface StatePattern {
  /** The folder above the first wildcard, spelled as `stateUri` does, with a closing slash. */
  base: string;
  /** The rest as a glob. Absent when the source names one state. */
  glob?: string;
  /** Takes what `stateUri` returns. */
  matches(uri: string): boolean;
  excludes(uri: string): boolean;
}

export function statePattern({ uri, exclude = [] }: StateSource, folder: string): StatePattern {
  const written = (parseS3Uri(uri) ? uri : uri.replaceAll(sep, '/')).replace(/\/$/, '/**');
  const literal = stateUri(written, folder);
  const wildcard = written.search(WILDCARD);
  const cut = written.lastIndexOf('/', wildcard < 0 ? undefined : wildcard) + 1;
  const base = stateUri(written.slice(0, cut), folder).replace(/\/?$/, '/');
  const glob = wildcard < 0 ? undefined : escapeGroups(written.slice(cut));
  const isMatch = matcher(glob ? [glob] : []);
  const excludes = exclusion(exclude, base, folder);
  const matchesGlob = (candidate: string): boolean => {
    const below = candidate.slice(base.length);
    return candidate.startsWith(base) && !NEVER_STATE.test(below) && isMatch(below);
  };
  const matches = (candidate: string): boolean =>
    (candidate === literal || matchesGlob(candidate)) && !excludes(candidate);
  return { base, glob, matches, excludes };
}

/** Whether a state at `uri` would be read through this source. */
export function matchesSource(uri: string, source: StateSource, folder: string): boolean {
  return statePattern(source, folder).matches(stateUri(uri, folder));
}

/** A relative pattern never sees the bucket's name or the folders above the configuration, where it could match all. */
function exclusion(patterns: readonly string[], base: string, folder: string): (uri: string) => boolean {
  const isWhole = (pattern: string): boolean => isAbsolute(pattern) || S3_URI.test(pattern);
  const globs = patterns.flatMap((pattern) => [pattern, pattern.replace(/\/?$/, '/**')]).map(escapeGroups);
  const matchesWhole = matcher(globs.filter(isWhole));
  const matchesPart = matcher(globs.filter((glob) => !isWhole(glob)));
  const root = stateUri('.', folder);
  return (uri) =>
    patterns.length > 0 &&
    (matchesWhole(uri) ||
      matchesPart(uri.slice(base.length)) ||
      matchesPart(parseS3Uri(uri)?.key ?? posix.relative(root, uri)));
}

function matcher(globs: string[]): (path: string) => boolean {
  return picomatch(globs, { dot: true, windows: false });
}

/** In `prod (old)/*.tfstate` the brackets are part of a name. */
function escapeGroups(glob: string): string {
  return glob.replace(/[()|]|^!/g, '\\$&');
}
