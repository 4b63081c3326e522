import type { ObjectRef } from '../../estate/form.ts';
import { canBeAt, type Kind, kindsIn, SPACE, VPC } from './kinds.ts';

/** A space is one tree of configuration: the manager's own, a project's, a VPC's, or the copy of a Global Manager's. */
export const LOCAL = '/infra';
export const GLOBAL = '/global-infra';
export const PROJECTS = '/orgs/default/projects';
export const ENFORCEMENT_POINT = `${LOCAL}/sites/default/enforcement-points/default`;

export function spaceOf(path: string): string {
  if (path.startsWith(LOCAL)) return LOCAL;
  return /^(?:\/global-infra|\/orgs\/[^/]+\/projects\/[^/]+\/(?:infra|vpcs\/[^/]+))(?=\/|$)/.exec(path)?.[0] ?? LOCAL;
}

/** A project's own space, or one of its VPCs. */
export function isProject(space: string): boolean {
  return space !== LOCAL && space !== GLOBAL;
}

/** A VPC, or anything in one. */
export function isVpc(path: string): boolean {
  return /^\/orgs\/[^/]+\/projects\/[^/]+\/vpcs\//.test(path);
}

/** The path of the project that a space belongs to. */
export function projectOf(space: string): string {
  return space.split('/', 5).join('/');
}

export function idOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The path of the list that holds an object. */
export function collectionOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/'));
}

/** An object that a path leads through, or to. */
export interface Step {
  kind: Kind;
  path: string;
}

/** The objects on the way from a space down to a path, for as far as their kinds are known. */
export function stepsOf(path: string): Step[] {
  const steps: Step[] = [];
  const space = spaceOf(path);
  let [holder, at] = [isVpc(space) ? VPC : SPACE, space.length];
  while (at < path.length) {
    const kind = kindsIn(holder).find(
      (each) =>
        path.startsWith(each.collection, at + 1) &&
        (path[at + 1 + each.collection.length] ?? '/') === '/' &&
        canBeAt(each, path),
    );
    if (!kind) break;
    at += 1 + kind.collection.length;
    if (!kind.isSingle) at = path.includes('/', at + 1) ? path.indexOf('/', at + 1) : path.length;
    steps.push({ kind, path: path.slice(0, at) });
    holder = kind.name;
  }
  return steps;
}

export function kindAt(path: string): Kind | undefined {
  const last = stepsOf(path).at(-1);
  return last?.path === path ? last.kind : undefined;
}

/** The nearest object above a path that has a type: the policy of a rule, say, or the gateway of a NAT rule. */
export function parentOf(path: string): ObjectRef | undefined {
  const above = stepsOf(path).findLast((step) => step.kind.type && step.path !== path);
  return above?.kind.type ? { type: above.kind.type, key: above.path } : undefined;
}

export function policyUrl(path: string): string {
  return `/policy/api/v1${path.split('/').map(encodeURIComponent).join('/')}`;
}
