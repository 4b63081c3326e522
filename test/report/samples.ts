import { reportSchema } from '../../lib/findings/schema.ts';
import { compareSeverity, SEVERITIES } from '../../lib/findings/severity.ts';

let serial = 0;

export function finding(fields = {}) {
  serial += 1;
  return {
    id: serial.toString(16).padStart(16, '0'),
    digest: '5be1a09c',
    kind: 'changed',
    severity: 'medium',
    target: 'prod-nsx',
    title: `Finding ${serial}`,
    fix: 'To undo it, plan and apply:\n\n    terraform plan -target=\'module.db.rule["a"]\'',
    ...fields,
  };
}

export function flow(from, to, service, fields = {}) {
  const ends = { from: { ip: '203.0.113.7' }, to: { name: `${to}-01`, ip: '10.0.3.11' } };
  return { effect: 'opened', ...ends, service, ruleName: 'temp', between: { from, to }, ...fields };
}

export function unmanagedRule(name, policy, position, fields = {}) {
  return finding({
    kind: 'unmanaged',
    title: `Rule ${name} in ${policy} is not in Terraform`,
    object: { type: 'firewall-rule', id: `/policies/${policy}/rules/${name}`, name },
    place: { id: `/policies/${policy}`, name: policy, position, of: Math.max(position, 12) },
    ...fields,
  });
}

export function change(fields = {}) {
  const object = { type: 'firewall-rule', id: '/policies/shop/rules/api-to-db', name: 'api-to-db' };
  const harmless = { severity: 'info', changes: [], flows: [] };
  return { target: 'prod-nsx', action: 'update', object, title: 'Rule api-to-db changes', ...harmless, ...fields };
}

export const PUBLISHED = flow('outside', 'db', 'tcp/22', {
  via: '198.51.100.25',
  path: [
    { hop: 'publish-db', id: 'n', kind: 'nat', verdict: 'allow', translation: '198.51.100.25 → 10.0.3.11' },
    { hop: 'edge', id: 't0', kind: 'gateway', verdict: 'allow', note: 'the NAT rule bypasses it' },
    { hop: 'distributed firewall', id: 'd', kind: 'distributed', verdict: 'allow', rule: 'r', ruleName: 'temp' },
  ],
});

export const WAY_IN = {
  target: 'prod-nsx',
  address: '198.51.100.25',
  services: ['tcp/22'],
  from: ['outside'],
  workloads: ['db-01'],
  rules: [{ id: '/policies/shop/rules/api-to-db', name: 'api-to-db' }],
};

export function reportWith({ findings = [], problems = [], run, ...fields } = {}) {
  const isPressing = findings.some(({ severity, waived }) => severity !== 'info' && !waived);
  return reportSchema.parse({
    schemaVersion: 1,
    status: problems.length > 0 ? 'incomplete' : isPressing ? 'findings' : 'clean',
    run: {
      id: 'night-20',
      startedAt: '2027-01-20T02:00:00.000Z',
      finishedAt: '2027-01-20T02:00:09.000Z',
      driftwallVersion: '0.1.0',
      policyHash: '4f53cda1',
      ...run,
    },
    targets: [
      { name: 'prod-nsx', kind: 'nsx-t', checked: 412 },
      { name: 'prod-vc', kind: 'vsphere', checked: 96 },
    ],
    findings: findings.toSorted((a, b) => compareSeverity(a.severity, b.severity)),
    problems,
    ...Object.fromEntries(
      ['resolved', 'warnings', 'unchecked', 'controls', 'waivers', 'trend'].map((key) => [key, []]),
    ),
    ...fields,
  });
}

export const WAIVED = { reason: 'Vendor access, NET-482', expires: '2027-03-01' };

/** A night on which every part of a report has something in it. */
export function busyReport() {
  const lost = finding({ kind: 'missing', severity: 'high', title: 'Policy billing is missing', history: 'altered' });
  const unlogged = finding({
    kind: 'policy',
    severity: 'low',
    check: 'denies-are-logged',
    title: 'A deny is not logged',
  });
  return reportWith({
    findings: [
      finding({
        severity: 'critical',
        title: 'Rule api-to-db now allows any source',
        state: 's3://tf-state/network/shop.tfstate',
        address: 'module.db.nsxt_policy_security_policy.this',
        object: { type: 'firewall-rule', id: '/policies/shop/rules/api-to-db', name: 'api-to-db' },
        place: { id: '/policies/shop', name: 'shop', position: 3, of: 12 },
        changes: [
          { attribute: 'rule[2].source_groups', expected: ['api', 'batch'], actual: ['api', 'ANY'] },
          { attribute: 'rule[2].description', expected: 'Only the API tier', actual: 'Only the whole tier' },
        ],
        flows: [flow('outside', 'db', 'tcp/5432'), flow('web', 'db', 'tcp/5432'), flow('outside', 'api', 'tcp/22')],
        changedBy: { user: 'admin', at: '2027-01-19T22:14:03Z' },
        history: 'new',
        firstSeen: '2027-01-20T02:00:00.000Z',
      }),
      lost,
      finding({ kind: 'missing', title: 'Rule invoices is missing', cause: lost.id, history: 'ongoing' }),
      unmanagedRule('temp-rdp', 'helpdesk', 1, {
        severity: 'high',
        flows: [flow('office', 'windows-servers-production', 'tcp/3389', { certain: false })],
        history: 'ongoing',
      }),
      unmanagedRule('printers', 'helpdesk', 2, { severity: 'info', history: 'ongoing' }),
      finding({ target: 'prod-vc', title: 'Port group dmz is promiscuous', history: 'ongoing' }),
      unlogged,
      unmanagedRule('vendor', 'partners', 7, {
        severity: 'high',
        flows: [flow('vendor', 'erp', 'tcp/443')],
        waived: WAIVED,
      }),
    ],
    problems: [
      { target: 'prod-vc', state: 's3://tf-state/vm.tfstate', message: 'Access was denied. Grant s3:GetObject.' },
    ],
    warnings: [{ target: 'prod-vc', message: 'Events could not be read, so editors are unknown.' }],
    resolved: [{ id: '0123456789abcdef', title: 'Rule old-ftp is not in Terraform', target: 'prod-nsx' }],
    unchecked: [{ target: 'prod-nsx', type: 'nsxt_policy_lb_pool', count: 31 }],
    waivers: [{ status: 'expiring', line: 4, selects: 'check dead-rule', reason: 'Migration', expires: '2027-01-28' }],
    controls: [
      { target: 'prod-nsx', pack: 'pci', id: '1.3.1', title: 'Inbound traffic is restricted', status: 'passed' },
      { target: 'prod-nsx', pack: 'stig', id: 'V-1', title: 'Denies log', status: 'failed', findings: [unlogged.id] },
    ],
    trend: Array.from({ length: 20 }, (_, night) => ({
      run: `night-${night + 1}`,
      at: new Date(Date.UTC(2027, 0, night + 1, 2)).toISOString(),
      problems: Number(night === 8 || night === 19),
      findings: { critical: Number(night === 19), high: night % 3, medium: night < 6 ? 6 : 2, low: 1, info: 1 },
    })),
  });
}

export function largeReport(size) {
  const findings = Array.from({ length: size }, (_, index) => {
    const fields = {
      severity: SEVERITIES[index % SEVERITIES.length],
      flows: [flow(`zone-${index % 40}`, `app-${index % 7}`, `tcp/${index}`)],
      changedBy: { user: 'admin', at: '2027-01-19T22:14:03Z' },
    };
    const changes = [{ attribute: 'ports', expected: ['443'], actual: ['443', `${index}`] }];
    return index % 2
      ? unmanagedRule(`rule-${index}-x`, `policy-${index % 20}`, index, fields)
      : finding({ title: `Rule rule-${index}-x has changed`, changes, ...fields });
  });
  return reportWith({ findings });
}

/** A report with `name` wherever a platform's or a user's text can stand. */
export function reportNamed(name) {
  const path = [{ hop: name, id: name, kind: 'nat', verdict: 'may', rule: name, translation: name, note: name }];
  const named = (fields) =>
    finding({
      kind: 'unmanaged',
      ...Object.fromEntries(['target', 'title', 'detail', 'state', 'address', 'check'].map((key) => [key, name])),
      object: { type: name, id: name, name },
      place: { id: name, name },
      changes: [{ attribute: name, expected: name, actual: [name, { [name]: name }] }],
      flows: [flow(name, name, name, { ruleName: name, gateway: name, via: name, stoppedBy: name, path })],
      workloads: [name],
      teams: [name],
      controls: [name],
      changedBy: { user: name, at: name },
      fix: `${name.replaceAll('\n', ' ')}\n\n    ${name.replaceAll('\n', ' ')}`,
      ...fields,
    });
  return reportWith({
    run: { narrowedTo: { states: [name] }, storedAt: name },
    targets: [{ name, kind: 'nsx-t', checked: 1 }],
    findings: [named(), named({ severity: 'info' }), named({ waived: { reason: name, expires: '2027-03-01' } })],
    problems: [{ target: name, message: name }],
    warnings: [{ message: name }],
    exposure: [
      { target: name, address: name, services: [name], from: [name], workloads: [name], rules: [{ id: name, name }] },
    ],
    resolved: [{ id: 'a', title: name, target: name }],
    unchecked: [{ target: name, type: name, count: 1 }],
    waivers: [{ status: 'unused', selects: name, reason: name, expires: '2027-03-01' }],
    controls: [{ target: name, pack: name, id: name, title: name, status: 'failed', reason: name }],
  });
}
