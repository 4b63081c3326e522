import type { Platform } from '../contract/platform.ts';
import { differencesBetween } from '../difference/between.ts';
import { netEffectsOf } from '../difference/net.ts';
import { Translation } from '../difference/translation.ts';
import { type Edit, LiveEstate } from '../estate/estate.ts';
import { type LiveObject, refId } from '../estate/form.ts';
import type { EstateChange } from '../findings/schema.ts';
import { FirewallEngine } from '../firewall/engine.ts';
import { estateChangeOf, isWorthTelling } from '../judge/estate-change.ts';
import { parseEntry, type RecordEntry } from '../judge/recall/estate-record.ts';
import type { EstateRecord } from '../judge/recall/memory.ts';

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
    return estateChangeOf(difference, effect, { target, estate, owner: (changed.get(id) ?? was.get(id))?.owner });
  });
}
