import type { Check } from '../contract/check.ts';
import type { LoadedPack } from '../policy/packs/load.ts';
import type { Scene } from '../policy/views/view.ts';
import type { JudgeContext } from './context.ts';

/** How much one pack check could see of one type. */
export interface Coverage {
  check: string;
  type: string;
  objects: number;
  /** The names of those that lack the field that it needs. */
  unreported: string[];
  isUnread: boolean;
}

/** The packs' checks for one target, each once however many packs name it. */
export function packChecksFor(
  packs: readonly LoadedPack[],
  { platform, unread }: JudgeContext,
  scene: Scene,
): { checks: Check[]; coverage: Coverage[] } {
  const compiled = new Map(packs.flatMap(({ checks }) => checks.map(({ definition, check }) => [definition, check])));
  const checks: Check[] = [];
  const coverage: Coverage[] = [];
  for (const [{ id, message, needs: field }, check] of compiled) {
    for (const { view, needs } of check.placements.filter((each) => each.platform.kind === platform.kind)) {
      const subjects = view.subjects(scene);
      const unreported = new Set(subjects.filter((subject) => field && subject.read(field) === null));
      const reported = subjects.filter((subject) => !unreported.has(subject));
      checks.push({ id, summary: message, run: () => check.run(view, scene, reported) });
      coverage.push({
        check: id,
        type: view.name,
        objects: subjects.length,
        unreported: [...unreported].map(({ name }) => name),
        isUnread: !needs.every((type) => unread.isFullyRead(type)),
      });
    }
  }
  return { checks, coverage };
}
