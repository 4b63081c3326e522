import type { Assessment, Change, Drift } from '../drift/types.ts';
import type { Effect } from '../firewall/engine.ts';
import { type Severity, worstOf } from '../report/severity.ts';
import type { Traffic } from './traffic.ts';

export function severityOfEffect({ flows, opensFromOutside, undecided }: Effect): Severity {
  if (opensFromOutside) return 'critical';
  if (flows.some(({ effect }) => effect === 'opened')) return 'high';
  return flows.length > 0 || undecided ? 'medium' : 'info';
}

export function severityOfDrift(drift: Drift, assessment: Assessment, traffic: Traffic | undefined): Severity {
  const own = assessment.severity ?? severityOfFields(drift);
  const floor = drift.kind === 'unmanaged' ? 'info' : 'low';
  return worstOf([floor, own, traffic && (traffic.takesFirewallAway ? 'critical' : severityOfEffect(traffic))]);
}

function severityOfFields({ kind, type, changes }: Drift): Severity {
  if (kind !== 'changed') return kind === 'missing' ? 'medium' : 'info';
  const severityOf = ({ field = '', expected, actual }: Change): Severity => {
    const severity = type.fields[field]?.severity ?? 'medium';
    return typeof severity === 'function' ? severity(expected, actual) : severity;
  };
  return worstOf(changes.map(severityOf));
}
