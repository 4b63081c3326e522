import { cached, groupBy, unique } from '../collections.ts';
import type { Config, Target } from '../config/schema.ts';
import type { Drift } from '../drift/types.ts';
import { type LiveObject, refId } from '../estate/form.ts';
import { referencesOf } from '../estate/references.ts';
import type { ImportBlock } from '../findings/quote.ts';
import type { Import } from '../findings/schema.ts';
import type { ResourceInstance } from '../state/types.ts';
import type { JudgeContext } from './context.ts';
import type { Judged } from './finding.ts';
import { ImportAddresses } from './import-addresses.ts';
import type { Secrets } from './secrets.ts';

/** A drift's finding, as far as importing goes. */
interface Importable {
  id: string;
  drift: Drift;
  standsFor?: readonly LiveObject[];
}

interface Terms {
  config: Pick<Config, 'targets'>;
  target: Target;
  instances: readonly ResourceInstance[];
  secrets: Secrets;
}

/** The one source of a target's import blocks, so that a finding's fix and the file of imports agree. */
export class Importer {
  readonly #context: JudgeContext;
  readonly #provider: string | undefined;
  readonly #addresses: ImportAddresses;
  readonly #blocks = new Map<string, ImportBlock>();

  constructor(context: JudgeContext, { config, target, instances, secrets }: Terms) {
    this.#context = context;
    this.#provider = target.provider?.includes('.') ? target.provider : undefined;
    // One file may hold the objects of several targets of a kind.
    const prefix = config.targets.some(({ kind, name }) => kind === target.kind && name !== target.name);
    this.#addresses = new ImportAddresses(context.estate, instances, prefix ? target.name : '', secrets);
  }

  blockFor(object: LiveObject): ImportBlock | undefined {
    const { platform, estate } = this.#context;
    for (const { names, object: type, importId } of platform.resourceTypes) {
      const id = type.name === object.type ? importId?.(object, estate) : undefined;
      if (id === undefined) continue;
      const make = (): ImportBlock => ({
        to: this.#addresses.take(names[0], type, object),
        id,
        provider: this.#provider,
      });
      return cached(this.#blocks, `${names[0]} ${id}`, make);
    }
    return undefined;
  }

  /** What the findings shown offer for import, and the unmanaged objects that those need, however deeply. */
  importsFor(shown: readonly Judged[], drafts: readonly Importable[]): Import[] {
    const ids = new Set(shown.map(({ finding }) => finding.id));
    const { estate, target } = this.#context;
    const unmanaged = new Map(
      drafts.flatMap(({ drift }) =>
        drift.kind === 'unmanaged' && drift.live ? [[refId(drift.live), drift.type] as const] : [],
      ),
    );
    const objects = new Set(drafts.filter(({ id }) => ids.has(id)).flatMap(offeredBy));
    for (const object of objects) {
      const type = unmanaged.get(refId(object));
      if (!type) continue;
      const named = [(object.parent && estate.at(object.parent)) ?? [], referencesOf(object, type, estate)].flat();
      for (const needed of named.filter((each) => unmanaged.has(refId(each)))) objects.add(needed);
    }
    const byBlock = groupBy(objects, (object) => this.blockFor(object));
    return [...byBlock].flatMap(([block, all]) =>
      block ? { target, name: unique(all.map(({ name }) => name)).join(', '), ...block } : [],
    );
  }
}

function offeredBy({ drift: { kind, live }, standsFor }: Importable): readonly LiveObject[] {
  return kind === 'unmanaged' && live ? (standsFor ?? [live]) : [];
}
