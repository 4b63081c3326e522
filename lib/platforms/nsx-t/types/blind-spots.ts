import { unique } from '../../../collections.ts';
import type { Assessment, Drift } from '../../../drift/types.ts';
import { stringsIn } from '../../../json.ts';
import { listSome } from '../../../text.ts';

/** Advice for a change that the provider cannot see, where the usual "plan and apply" would do nothing. */
export function unseenByPlan(settings: readonly string[]): Assessment | undefined {
  if (settings.length === 0) return undefined;
  return {
    fix: `terraform plan does not see this change to ${listSome(unique(settings))}, so applying again will not cure it. Set it back in NSX, or waive this finding to keep it.`,
  };
}

export function changedAmong({ changes }: Drift, fields: readonly string[]): string[] {
  return fields.filter((name) => changes.some(({ field }) => field === name));
}

/** When NSX leaves these fields out, the provider keeps their old values in state. */
export function clearedAmong({ changes }: Drift, fields: readonly string[]): string[] {
  return fields.filter((name) => changes.some(({ field, actual }) => field === name && !stringsIn(actual).join('')));
}
