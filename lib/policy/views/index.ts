import type { Platform } from '../../contract/platform.ts';
import type { ObjectType } from '../../estate/object-type.ts';
import { objectView } from './object.ts';
import { RULE_VIEW } from './rule.ts';
import type { View } from './view.ts';

/** One kind of object on one platform. */
export interface Placement {
  platform: Platform;
  view: View;
  /** Unless all of these were read, some of its objects are unknown. */
  needs: readonly ObjectType[];
}

/** What checks can be `on`, on this platform. The neutral rule takes the place of the platform's own. */
export function placementsOn(platform: Platform): Placement[] {
  const own = platform.objectTypes
    .filter(({ name }) => name !== RULE_VIEW.name)
    .map((type) => ({ platform, view: objectView(type), needs: [type] }));
  return platform.firewall ? [{ platform, view: RULE_VIEW, needs: platform.firewall.needs }, ...own] : own;
}
