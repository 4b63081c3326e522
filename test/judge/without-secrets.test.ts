import { expect, it } from 'vitest';
import { Secrets } from '../../lib/judge/secrets.ts';
import { modelWithoutSecrets } from '../../lib/judge/without-secrets.ts';

it('stores a sensitive address or port as something unknown, and keeps the rest of the firewall', () => {
  const tcp = (port) => ({ protocol: 6, ports: [[port, port]] });
  const firewall = [
    { part: 'group', id: 'g', name: 'partners', addresses: ['198.51.100.7', '10.0.0.1'] },
    { part: 'service', id: 's', name: 'admin', traffic: [tcp(2222), tcp(443)] },
  ];
  expect(modelWithoutSecrets(firewall, new Secrets(['198.51.100.7', '2222']))).toEqual([
    { ...firewall[0], addresses: ['10.0.0.1'], groups: ['(sensitive)'] },
    { ...firewall[1], traffic: [tcp(443)], services: ['(sensitive)'] },
  ]);
});
