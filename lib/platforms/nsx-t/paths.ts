import type { ObjectRef } from '../../estate/form.ts';

/** A space is one tree of configuration: the manager's own, a project's, or the copy of a Global Manager's. */
export const LOCAL = '/infra';
export const GLOBAL = '/global-infra';
export const PROJECTS = '/orgs/default/projects';

const PARENTS: readonly [pattern: RegExp, type: string][] = [
  [/^.*\/security-policies\/[^/]+(?=\/rules\/[^/]+$)/, 'security-policy'],
  [/^.*\/gateway-policies\/[^/]+(?=\/rules\/[^/]+$)/, 'gateway-policy'],
  [/^.*\/segments\/[^/]+(?=\/ports\/[^/]+$)/, 'segment'],
  [/^.*\/tier-0s\/[^/]+(?=\/)/, 'tier0-gateway'],
  [/^.*\/tier-1s\/[^/]+(?=\/)/, 'tier1-gateway'],
];

export function spaceOf(path: string): string {
  return /^(?:\/global-infra|\/orgs\/[^/]+\/projects\/[^/]+\/infra)(?=\/|$)/.exec(path)?.[0] ?? LOCAL;
}

export function isProject(space: string): boolean {
  return space !== LOCAL && space !== GLOBAL;
}

export function idOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The path of the list that holds an object. */
export function collectionOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/'));
}

/** The policy of a rule, the segment of a port, or the gateway of anything below one. */
export function parentOf(path: string): ObjectRef | undefined {
  for (const [pattern, type] of PARENTS) {
    const key = pattern.exec(path)?.[0];
    if (key) return { type, key };
  }
  return undefined;
}

export function policyUrl(path: string): string {
  return `/policy/api/v1${path.split('/').map(encodeURIComponent).join('/')}`;
}
