import { strFromU8, unzipSync } from 'fflate';
import { DriftwallError } from '../errors.ts';
import { recordsAt, textAt } from '../json.ts';
import { MOST_BYTES, parseJson } from './json.ts';

/** What can be read of a saved plan without the program that made it. */
export interface PlanArchive {
  /** As the plan's refresh left it. Absent when the plan is encrypted. */
  state?: string;
  isOpenTofu: boolean;
  /** The `.tf` files as they were when it was made, by their path from the root module. */
  sources: ReadonlyMap<string, string>;
}

/** A saved plan is a zip, unless OpenTofu has encrypted it. */
export function readArchive(bytes: Buffer, file: string): PlanArchive {
  if (bytes.toString('latin1', 0, 2) !== 'PK') return { isOpenTofu: true, sources: new Map() };
  const entries = entriesOf(bytes, file);
  const state = entries.get('tfstate');
  if (state === undefined) throw new DriftwallError(`${file} is an archive, and not a saved plan.`);

  const manifest = parseJson(`{"modules":${entries.get('tfconfig/modules.json')}}`);
  const folders = new Map(recordsAt(manifest, 'modules').map((one) => [textAt(one, 'Key'), textAt(one, 'Dir')]));
  const sources = [...entries].flatMap(([name, text]) => {
    const [, module, base] = /^tfconfig\/m-([^/]*)\/(.+)$/.exec(name) ?? [];
    return module === undefined ? [] : [[`${folders.get(module) || '.'}/${base}`, text] as const];
  });
  const isOpenTofu = /tofu init|registry\.opentofu\.org/.test(entries.get('.terraform.lock.hcl') ?? '');
  return { state, isOpenTofu, sources: new Map(sources) };
}

function entriesOf(bytes: Buffer, file: string): Map<string, string> {
  let size = 0;
  const filter = ({ name, originalSize }: { name: string; originalSize: number }): boolean => {
    if (!/^(?:tfstate$|tfconfig\/|\.terraform\.lock)/.test(name)) return false;
    size += originalSize;
    if (size > MOST_BYTES)
      throw new DriftwallError(`${file} unzips to more than the limit of ${MOST_BYTES / 2 ** 20} MB.`);
    return true;
  };
  try {
    return new Map(Object.entries(unzipSync(bytes, { filter })).map(([name, data]) => [name, strFromU8(data)]));
  } catch (error) {
    throw error instanceof DriftwallError
      ? error
      : new DriftwallError(`${file} is a saved plan that is cut off or corrupt. Plan again.`);
  }
}
