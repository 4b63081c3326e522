import type { Edit } from '../../estate/estate.ts';
import type { LiveObject, ObjectRef } from '../../estate/form.ts';
import type { Secrets } from '../secrets.ts';
import { withoutSecrets } from '../without-secrets.ts';
import type { Memory } from './memory.ts';
import type { Vault } from './vault.ts';

/** A memory as it is stored, with no secret in it. */
export function sealMemory(memory: Memory, vault: Vault, secrets: Secrets): Memory {
  const drifts = memory.drifts.map((drift) => ({
    ...drift,
    ...withoutSecrets({ finding: drift.finding, name: drift.name }, secrets),
  }));
  return mapObjects(
    { ...memory, drifts },
    (ref) => vault.sealRef(ref),
    (object) => vault.seal(object),
  );
}

export function openMemory(memory: Memory, vault: Vault, hasLeftState: (ref: ObjectRef) => boolean): Memory {
  return mapObjects(
    memory,
    (ref) => vault.openRef(ref),
    (object, wasManaged) => vault.open(object, wasManaged && hasLeftState(vault.openRef(object))),
  );
}

function mapObjects(
  memory: Memory,
  mapRef: (ref: ObjectRef) => ObjectRef,
  mapObject: (object: LiveObject, wasManaged: boolean) => LiveObject,
): Memory {
  const mapUndo = (undo: readonly Edit[]): Edit[] =>
    undo.map(({ ref, object }) => ({ ref: mapRef(ref), object: object && mapObject(object, false) }));
  return {
    ...memory,
    drifts: memory.drifts.map(({ ref, parent, opened, ...drift }) => ({
      ...drift,
      ref: mapRef(ref),
      parent: parent && mapRef(parent),
      opened: opened && {
        ...opened,
        undo: mapUndo(opened.undo),
        drifted: opened.drifted && mapObject(opened.drifted, true),
      },
    })),
    edits: memory.edits.map((edit) => ({ ...edit, ref: mapRef(edit.ref), undo: mapUndo(edit.undo) })),
    hits: memory.hits.map((record) => ({ ...record, ref: mapRef(record.ref) })),
  };
}
