import type { ChangedBy } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import type { Identity } from '../../../estate/snapshot.ts';
import { GLOBAL, idOf, parentOf, spaceOf } from '../paths.ts';

export function identityOf(path: string, raw: Attributes): Identity {
  return {
    key: path,
    name: typeof raw.display_name === 'string' && raw.display_name ? raw.display_name : idOf(path),
    parent: parentOf(path),
    // What a Global Manager pushes down is managed there, by states that this target need not have.
    builtIn: isInstalledByNsx(raw) || spaceOf(path) === GLOBAL,
    changedBy: lastWriterOf(raw),
  };
}

function isInstalledByNsx({ _system_owned, is_default, _create_user }: Attributes): boolean {
  return _system_owned === true || is_default === true || _create_user === 'system';
}

export function lastWriterOf({
  _last_modified_user: user,
  _last_modified_time: time,
}: Attributes): ChangedBy | undefined {
  if (typeof user !== 'string' || !user) return undefined;
  const at = new Date(Number(time ?? Number.NaN));
  return Number.isNaN(at.getTime()) ? { user } : { user, at: at.toISOString().replace('.000Z', 'Z') };
}
