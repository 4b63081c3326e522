import type { WayIn } from '../findings/schema.ts';
import { waysFromOutside } from '../firewall/ways-in.ts';
import type { JudgeContext, JudgeProblem } from './context.ts';

const OUT_OF_BUDGET =
  'Could not list all that the outside can reach: too many overlapping rules. Merge or remove some, then check again.';

/** What the outside can reach. Nothing where there is no whole firewall. */
export function exposureOf({
  target,
  firewall,
}: JudgeContext): { exposure: WayIn[]; problems: JudgeProblem[] } | undefined {
  if (!firewall) return undefined;
  const { ways, undecided } = waysFromOutside(firewall.engine);
  return { exposure: ways.map((way) => ({ target, ...way })), problems: undecided ? [{ message: OUT_OF_BUDGET }] : [] };
}
