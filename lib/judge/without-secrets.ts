import type { Traffic } from '../firewall/model.ts';
import type { TargetResult } from './result.ts';
import { HIDDEN, portsAmong, scrubber } from './sensitive.ts';

/** Keys whose values are driftwall's own words, or name a target, state or resource. */
const NEVER_SECRET = [
  ...['target', 'state', 'address', 'kind', 'type', 'check', 'cause', 'digest', 'severity', 'effect', 'ownership'],
  ...['part', 'action', 'direction', 'role', 'bound', 'of', 'field', 'hash', 'held'],
];

/** Takes the values that Terraform marks sensitive out of all that is shown or stored of a target. */
export function withoutSecrets(result: TargetResult, secrets: readonly string[]): TargetResult {
  if (secrets.length === 0) return result;
  const scrub = scrubber(secrets);
  const { findings, problems, warnings, rules, controls, firewall, memory, plan } = result;
  return {
    ...result,
    ...scrub({ findings, problems, warnings, rules }, NEVER_SECRET),
    ...withSecretsUnknown(scrub({ firewall, memory }, NEVER_SECRET), portsAmong(secrets)),
    controls: scrub(controls, ['target', 'pack', 'id', 'title', 'status']),
    plan: plan && { ...plan, missing: scrub(plan.missing, NEVER_SECRET) },
  };
}

/** A hidden address or port becomes a group or service that the model lacks, so that a verdict on it is "may". */
function withSecretsUnknown<T>(data: T, ports: readonly number[]): T {
  const isHidden = (text: string): boolean => text.includes(HIDDEN);
  const hasSecretPort = (traffic: Traffic): boolean =>
    [traffic.ports ?? [], traffic.sourcePorts ?? []].flat(2).some((port) => ports.includes(port));

  return JSON.parse(JSON.stringify(data), (key, value) => {
    if (key === 'inside') return value.some(isHidden) ? undefined : value;
    if (value?.traffic?.some?.(hasSecretPort)) {
      const traffic = value.traffic.filter((each: Traffic) => !hasSecretPort(each));
      return { ...value, traffic, services: [...(value.services ?? []), HIDDEN] };
    }
    if (!value?.addresses?.some?.(isHidden)) return value;
    const addresses = value.addresses.filter((address: string) => !isHidden(address));
    return { ...value, addresses, ...(value.part !== 'workload' && { groups: [...(value.groups ?? []), HIDDEN] }) };
  });
}
