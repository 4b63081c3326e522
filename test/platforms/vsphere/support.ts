import { check, driftIn, serving } from '../../support/check.ts';
import { cleanEstate } from './estate.ts';
import { CREDENTIALS, simulateVcenter } from './simulator.ts';
import { cleanResources, stateOf } from './state.ts';

/**
 * Checks the clean estate after `change(estate, resources)`. `intercept(request, vcenter)` may answer a request in the
 * simulator's place.
 */
export async function checkAfter(change, { vcenter: options, intercept, suffix = '', ...rest } = {}) {
  const [estate, resources] = [cleanEstate(), cleanResources()];
  change?.(estate, resources);
  const vcenter = simulateVcenter(estate, options);
  const { url, requests } = await serving((request) => intercept?.(request, vcenter) ?? vcenter.simulator(request));
  const report = await check({
    kind: 'vsphere',
    url: url + suffix,
    credentials: CREDENTIALS,
    state: stateOf(resources),
    ...rest,
  });
  return { ...report, requests, vcenter, drift: driftIn(report) };
}

/** One line for each finding: its kind, its resource or object, and the attributes that changed. */
export function lines(findings) {
  return findings
    .map(({ kind, address, object, changes = [] }) =>
      [kind, address?.replace('vsphere_', '') ?? object.name, ...changes.map(({ attribute }) => attribute)].join(' '),
    )
    .sort();
}

export function messages(list) {
  return list.map(({ message }) => message).join('\n');
}
