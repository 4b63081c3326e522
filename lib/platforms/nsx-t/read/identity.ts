import type { ChangedBy } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import type { Identity } from '../../../estate/snapshot.ts';
import { isRecord } from '../../../json.ts';
import { GLOBAL, idOf, parentOf, spaceOf } from '../paths.ts';

const SUPERVISOR = 'wcp-cluster-user-';
/** NCP and the NSX Operator tag what they make with their cluster. */
const CLUSTER_SCOPES = ['ncp/cluster', 'nsx-op/cluster'];

/** `replyAt` gives the manager's reply for another object. */
export function identityOf(
  path: string,
  raw: Attributes,
  replyAt?: (path: string) => Attributes | undefined,
): Identity {
  const parent = parentOf(path);
  return {
    key: path,
    name: typeof raw.display_name === 'string' && raw.display_name ? raw.display_name : idOf(path),
    parent,
    // What a Global Manager pushes down is managed there, by states that this target need not have.
    builtIn: isInstalledByNsx(raw) || spaceOf(path) === GLOBAL,
    changedBy: lastWriterOf(raw),
    createdBy: typeof raw._create_user === 'string' ? raw._create_user : undefined,
    isManagedElsewhere: isMadeByKubernetes(raw, parent && replyAt?.(parent.key)),
  };
}

function isInstalledByNsx({ _system_owned, is_default, _create_user }: Attributes): boolean {
  return _system_owned === true || is_default === true || _create_user === 'system';
}

/** NCP's rules carry no tags. A rule that someone else added to one of its policies is not NCP's. */
function isMadeByKubernetes(raw: Attributes, parent: Attributes | undefined): boolean {
  if (String(raw._create_user).startsWith(SUPERVISOR) || hasClusterTag(raw)) return true;
  return parent !== undefined && parent._create_user === raw._create_user && hasClusterTag(parent);
}

function hasClusterTag({ tags }: Attributes): boolean {
  return Array.isArray(tags) && tags.some((tag) => isRecord(tag) && CLUSTER_SCOPES.includes(String(tag.scope)));
}

export function lastWriterOf({
  _last_modified_user: user,
  _last_modified_time: time,
}: Attributes): ChangedBy | undefined {
  if (typeof user !== 'string' || !user) return undefined;
  const at = new Date(Number(time ?? Number.NaN));
  return Number.isNaN(at.getTime()) ? { user } : { user, at: at.toISOString().replace('.000Z', 'Z') };
}

/** Some objects are compared together with their children. Whoever last edited any of them answers for the whole. */
export function latestWriterOf(raw: Attributes): ChangedBy | undefined {
  const children = Object.values(raw).flat().filter(isRecord);
  const edited = [raw, ...children.filter(({ _last_modified_user: user }) => user && user !== 'system')];
  const timeOf = (each: Attributes): number => Number(each._last_modified_time) || 0;
  return lastWriterOf(edited.reduce((latest, each) => (timeOf(each) > timeOf(latest) ? each : latest)));
}
