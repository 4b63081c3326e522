import { expect, it } from 'vitest';
import { Secrets } from '../../lib/judge/secrets.ts';
import { withoutSecrets } from '../../lib/judge/without-secrets.ts';

it.each([
  [
    '198.51.100.77/32',
    'from 198.51.100.77, not 198.51.100.7 or 198.51.100.177',
    'from ?, not 198.51.100.7 or 198.51.100.177',
  ],
  ['198.51.100.77', 'in 198.51.100.77/32.', 'in ?.'],
  ['198.51.100.77', 'all but 0.0.0.0-198.51.100.76', 'all but ?'],
  ['198.51.100.0-198.51.100.255', '198.51.100.0/24 of 198.51.0.0/16', '? of 198.51.0.0/16'],
  ['2001:DB8:0:0::7/128', 'to 2001:db8::7 at 02:00:00', 'to ? at 02:00:00'],
  ['10.1.1.1, 10.2.2.2', '10.2.2.2', '?'],
  ['2222', 'tcp/22,2222 in rule 2222', 'tcp/22,? in rule 2222'],
  ['Pay-Ments', 'to = nsxt_policy_group.pay_ments_db', 'to = nsxt_policy_group.?_db'],
  ['p&ss "word"', 'sent p%26ss+%22word%22 and "p&ss \\"word\\""', 'sent ? and "?"'],
  ['true', 'true', 'true'],
])('hides %s in "%s"', (secret, text, masked) => {
  expect(new Secrets([secret]).mask(text)).toBe(masked.replaceAll('?', '(sensitive)'));
});

it('leaves nothing of secrets that overlap', () => {
  expect(new Secrets(['abcdefgh', 'efghijkl', 'abcdef']).mask('<abcdefghijkl>')).toBe('<(sensitive)>');
});

it("hides an example packet from within a sensitive range, and not a VM's address there", () => {
  const flow = { from: { ip: '10.7.0.1' }, to: { name: 'db-01', ip: '10.7.0.11' } };
  expect(withoutSecrets(flow, new Secrets(['10.7.0.0/24']))).toEqual({ ...flow, from: { ip: '(sensitive)' } });
});
