import type { TrafficEffect } from '../difference/traffic.ts';
import type { Change } from '../difference/types.ts';
import type { Assessment, Drift } from '../drift/types.ts';
import { type Severity, worstOf } from '../findings/severity.ts';
import { severityOfEffect } from '../firewall/effect.ts';

export function severityOfDrift(drift: Drift, assessment: Assessment, traffic: TrafficEffect | undefined): Severity {
  const own = assessment.severity ?? severityOfFields(drift);
  const floor = drift.kind === 'unmanaged' ? 'info' : 'low';
  return worstOf([floor, own, traffic && severityOfTraffic(traffic)]);
}

function severityOfFields({ kind, type, changes }: Drift): Severity {
  if (kind !== 'changed') return kind === 'missing' ? 'medium' : 'info';
  const severityOf = ({ field = '', expected, actual }: Change): Severity => {
    const severity = type.fields[field]?.severity ?? 'medium';
    return typeof severity === 'function' ? severity(expected, actual) : severity;
  };
  return worstOf(changes.map(severityOf));
}

export function severityOfTraffic(traffic: TrafficEffect): Severity {
  return traffic.takesFirewallAway ? 'critical' : severityOfEffect(traffic);
}
