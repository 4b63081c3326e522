import { check } from '../../support/check.ts';
import { apiServer, TOKEN } from './simulator.ts';
import { stateOf } from './terraform.ts';

export function checkCluster(options) {
  return check({ kind: 'kubernetes', credentials: { token: TOKEN }, ...options });
}

/** Checks a cluster that holds `live` against a state that holds `managed`. */
export function compare(managed, live, others = []) {
  return checkCluster({ simulator: apiServer(live), state: stateOf(managed, others) });
}

export function namespace(name, metadata = {}) {
  const labels = { 'kubernetes.io/metadata.name': name, ...metadata.labels };
  return { kind: 'Namespace', metadata: { name, ...metadata, labels } };
}

export function policy(name, spec = {}, metadata = {}) {
  return {
    kind: 'NetworkPolicy',
    metadata: { name, namespace: 'shop', ...metadata },
    spec: { podSelector: {}, policyTypes: ['Ingress'], ...spec },
  };
}

export function service(spec = {}, metadata = {}) {
  return {
    kind: 'Service',
    metadata: { name: 'web', namespace: 'shop', ...metadata },
    spec: { type: 'ClusterIP', selector: { app: 'web' }, ports: [{ protocol: 'TCP', port: 443 }], ...spec },
  };
}

export const shop = namespace('shop');
export const denyAll = policy('deny', { policyTypes: ['Ingress', 'Egress'] });

export function app(name) {
  return { matchLabels: { app: name } };
}

/** Each flow of a finding, on one line. */
export function flowsOf({ flows = [] }) {
  const end = ({ name, ip }) => [name, ip].filter(Boolean).join(' ');
  return flows.map(
    ({ effect, from, to, service, certain }) =>
      `${effect} ${end(from)} > ${end(to)} ${service}${certain === false ? '?' : ''}`,
  );
}

/** Each finding's object, with its kind, severity and changed attributes. */
export function summaryOf(findings) {
  return Object.fromEntries(
    findings.map(({ object, kind, severity, changes = [] }) => [
      object.id,
      [kind, severity, ...changes.map(({ attribute }) => attribute)].join(' '),
    ]),
  );
}
