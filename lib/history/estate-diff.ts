import { isDeepStrictEqual } from 'node:util';
import type { Platform } from '../contract/platform.ts';
import { differencesBetween } from '../difference/between.ts';
import { netEffectsOf } from '../difference/net.ts';
import { Translation } from '../difference/translation.ts';
import { type Edit, LiveEstate } from '../estate/estate.ts';
import { type LiveObject, refId } from '../estate/form.ts';
import type { EstateChange } from '../findings/schema.ts';
import { FirewallEngine } from '../firewall/engine.ts';
import { leavesIn, stringsIn } from '../json.ts';
import { estateChangeOf, isWorthTelling } from '../judge/estate-change.ts';
import { parseEntry, type RecordEntry } from '../judge/recall/estate-record.ts';
import type { EstateRecord } from '../judge/recall/memory.ts';
import { HIDDEN } from '../judge/secrets.ts';
import { hashIn, idHash } from '../judge/without-secrets.ts';

const NOT_STORED = 'It holds a sensitive value, which was not stored, so it may have opened traffic.';

interface Setting {
  target: string;
  platform: Platform;
  internal: readonly string[];
}

/** What changed between two stored estates of a target, by Terraform or by hand, and what that did to traffic. */
export function changesBetweenRecords(
  earlier: EstateRecord,
  later: EstateRecord,
  { target, platform, internal }: Setting,
): EstateChange[] {
  const [earlierLines, laterLines] = [new Set(earlier.lines), new Set(later.lines)];
  const entriesOf = (lines: readonly string[]): Map<string, RecordEntry> =>
    new Map(lines.map(parseEntry).map((entry) => [refId(entry.object), entry]));
  const was = entriesOf(earlier.lines.filter((line) => !laterLines.has(line)));
  const changed = entriesOf(later.lines.filter((line) => !earlierLines.has(line)));
  if (was.size + changed.size === 0) return [];
  forgetNewMasks(was, changed);

  // A field that only one of the two releases knew is taken to be unchanged.
  const blanks = new Map(platform.objectTypes.map(({ name, blank }) => [name, blank]));
  const filled = (object: LiveObject, other?: RecordEntry): LiveObject => ({
    ...object,
    form: { ...blanks.get(object.type), ...other?.object.form, ...object.form },
  });
  const unchanged = later.lines.filter((line) => earlierLines.has(line)).map(parseEntry);
  const estate = new LiveEstate(
    [...unchanged, ...changed.values()].map(({ object }) => filled(object, was.get(refId(object)))),
  );
  // What one of the runs could not list has neither come nor gone.
  const back: Edit[] = [
    ...[...was]
      .filter(([id, { object }]) => changed.has(id) || later.types.includes(object.type))
      .map(([id, { object }]) => ({ ref: object, object: filled(object, changed.get(id)) })),
    ...[...changed].flatMap(([id, { object }]) =>
      was.has(id) || !earlier.types.includes(object.type) ? [] : { ref: object },
    ),
  ];
  const differences = differencesBetween(estate.edited(back), estate, platform.objectTypes);

  const translation = platform.firewall && new Translation(platform.firewall.translators, estate);
  const firewall = translation && { translation, engine: new FirewallEngine(translation.model, { internal }) };
  const effects = netEffectsOf(differences, { estate, internal, firewall, search: platform.traffic });
  return differences.flatMap((difference) => {
    const effect = effects.get(difference);
    if (!isWorthTelling(difference, effect)) return [];
    const id = refId((difference.after ?? difference.before) as LiveObject);
    const change = estateChangeOf(difference, effect, {
      target,
      estate,
      owner: (changed.get(id) ?? was.get(id))?.owner,
    });
    const isUnknown =
      effect && change.severity === 'info' && hiddenIn([difference.before?.form, difference.after?.form]) > 0;
    return isUnknown ? { ...change, severity: 'medium' as const, detail: NOT_STORED } : change;
  });
}

/** An object that nobody saved between the two runs, and that one of them masks more of, has not changed. */
function forgetNewMasks(was: Map<string, RecordEntry>, changed: ReadonlyMap<string, RecordEntry>): void {
  const identityOf = ({ type, key }: LiveObject): string => `${type} ${hashIn(key) ?? idHash(key)}`;
  const byIdentity = new Map([...was.values()].map(({ object }) => [identityOf(object), object]));
  for (const [id, entry] of changed) {
    const now = entry.object;
    const old = byIdentity.get(identityOf(now));
    if (!old || !now.changedBy?.at || !isDeepStrictEqual(old.changedBy, now.changedBy)) continue;
    if (hiddenIn(old) === hiddenIn(now) || leavesIn(old.form).length !== leavesIn(now.form).length) continue;
    was.delete(refId(old));
    was.set(id, { ...entry, object: { ...now, position: old.position } });
  }
}

function hiddenIn(data: unknown): number {
  return stringsIn(data).filter((text) => text.includes(HIDDEN)).length;
}
