import { describe, expect, it } from 'vitest';
import { describeRules } from '../../lib/firewall/describe.ts';
import { ends, group, rule, shop } from './parts.ts';

describe('describeRules', () => {
  it('puts every rule in words, by name, in evaluation order', () => {
    const traffic = [
      { protocol: 17, ports: [[67, 68]], sourcePorts: [[68, 68]] },
      { protocol: 1, icmpType: 3, icmpCode: 4 },
    ];
    const model = shop(
      { ...group('db', ['db-01']), name: 'Databases' },
      rule('odd', 15, 'deny !web,10.0.0.0/8 gone any', {
        services: { traffic },
        appliesTo: ends('db'),
        direction: 'in',
        family: 4,
      }),
      rule('arp', 99, 'allow any any any', { ethernet: true, destinations: {} }),
    );
    const rows = describeRules(model.toReversed()).map(({ rule: { id }, ...texts }) =>
      [id, ...Object.values(texts)].join(' | '),
    );
    expect(rows).toEqual([
      'arp | dfw | main | 1 | any | nothing | any (layer 2) | any',
      'https | dfw | main | 2 | any | web | tcp/443 | any',
      'odd | dfw | main | 3 | all but web, 10.0.0.0/8 | gone | udp/67-68 from port 68, icmp/3/4 (IPv4 only) | Databases (in only)',
      'sql | dfw | main | 4 | web | Databases | postgres | any',
      'default | dfw | last | 5 | any | any | any | any',
    ]);
  });
});
