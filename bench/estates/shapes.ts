import { Blueprint } from '../../lib/demo/nsx-blueprint.ts';
import { type RuleSpec, tagOf } from '../../lib/demo/nsx-shapes.ts';
import { tenantsOf } from './gateways.ts';
import { times } from './nsx-t.ts';

const DOMAIN = '/infra/domains/default';
const SSH = ['/infra/services/SSH'];
const BY_HAND = { _create_user: 'helpdesk', _last_modified_user: 'helpdesk' };

/** An NSX-T estate in one shape. `states` replaces the blueprint's own, and `config` adds to the configuration. */
export interface Shaped {
  estate: Blueprint;
  states?: object[];
  config?: object;
  files?: Record<string, object>;
}

const address = (first: number, index: number): string =>
  `10.${first + (index >> 16)}.${(index >> 8) & 255}.${index & 255}`;

function base(vms = 20): { estate: Blueprint; all: string[] } {
  const estate = new Blueprint();
  estate.denyByDefault();
  times(vms, (index) => estate.vm(`vm${index}`, address(1, index + 1), 'env|prod', `app|a${index}`));
  return { estate, all: [estate.tagGroup('prod', 'env|prod')] };
}

function managed(estate: Blueprint, rules: RuleSpec[]): string {
  return estate.parentPolicy({ name: 'managed', category: 'Application', sequence: 100, rules });
}

function handMade(estate: Blueprint, rules: RuleSpec[]): void {
  const { path } = estate.put('SecurityPolicy', `${DOMAIN}/security-policies/legacy`, {
    category: 'Application',
    sequence_number: 50,
    ...BY_HAND,
  });
  for (const [index, rule] of rules.entries()) Object.assign(estate.putRule(`${path}`, rule, index + 1), BY_HAND);
}

function groupOf(estate: Blueprint, name: string, paths: string[], ip_addresses: string[] = []): string {
  const expression = [
    { resource_type: 'PathExpression', paths },
    { resource_type: 'ConjunctionOperator', conjunction_operator: 'OR' },
    { resource_type: 'IPAddressExpression', ip_addresses },
  ];
  return `${estate.put('Group', `${DOMAIN}/groups/${name}`, { expression, ...BY_HAND }).path}`;
}

function linked(size: number, isCycle: boolean): Shaped {
  const { estate, all } = base();
  const next = (index: number): string[] =>
    index + 1 < size || isCycle ? [`${DOMAIN}/groups/g${(index + 1) % size}`] : [];
  const groups = times(size, (index) => groupOf(estate, `g${index}`, next(index), [address(64, index * 2)]));
  handMade(estate, [{ name: 'in', from: groups.slice(0, 1), to: all, services: SSH }]);
  return { estate };
}

function drifted(size: number): Shaped {
  const { estate, all } = base();
  const policy = managed(
    estate,
    times(size, (index) => ({ name: `r${index}`, from: [address(64, index * 2)], to: all, services: SSH })),
  );
  times(size, (index) =>
    Object.assign(estate.manager.objects.get(`${policy}/rules/r${index}`) ?? {}, {
      source_groups: [address(80, index * 2)],
    }),
  );
  return { estate };
}

/** Each with its smaller size. The benchmark also runs it at ten times that. */
export const SHAPES: Record<string, [size: number, make: (size: number) => Shaped]> = {
  'services whose ports are sensitive': [
    250,
    (size) => {
      const { estate, all } = base();
      const service = (index: number): string[] => [estate.service(`s${index}`, `TCP/${10_000 + index}`)];
      managed(
        estate,
        times(size, (index) => ({ name: `r${index}`, from: ['10.64.0.0/16'], to: all, services: service(index) })),
      );
      const states = estate.states();
      for (const { type, instances } of states[0].resources) {
        if (type === 'nsxt_policy_service')
          instances[0].sensitive_attributes = [[{ type: 'get_attr', value: 'l4_port_set_entry' }]];
      }
      return { estate, states };
    },
  ],
  'hand-made rules that name one group of nested groups': [
    160,
    (size) => {
      const { estate, all } = base();
      const big = groupOf(
        estate,
        'big',
        times(size, (index) => groupOf(estate, `g${index}`, [], [address(64, index * 2)])),
      );
      handMade(
        estate,
        times(size, (index) => ({
          name: `r${index}`,
          from: [big],
          to: all,
          services: [estate.service(`s${index}`, `TCP/${10_000 + index}`)],
        })),
      );
      return { estate };
    },
  ],
  'a chain of nested groups': [100, (size) => linked(size, false)],
  'a cycle of nested groups': [100, (size) => linked(size, true)],
  'waivers by address, and as many findings': [
    250,
    (size) => {
      const waivers = times(size, (index) => ({
        address: `nsxt_policy_security_policy_rule.r${index}`,
        reason: 'Known',
        expires: '2099-01-01',
      }));
      return { ...drifted(size), config: { waivers: 'waivers.yaml' }, files: { 'waivers.yaml': { waivers } } };
    },
  ],
  'drifted rules in one policy': [250, drifted],
  'hand-made twins of one rule': [
    200,
    (size) => {
      const { estate, all } = base();
      handMade(
        estate,
        times(size, (index) => ({ name: `r${index}`, to: all, services: SSH })),
      );
      return { estate };
    },
  ],
  'hand-made allows from anywhere, below as many hand-made denies': [
    200,
    (size) => {
      const { estate, all } = base();
      const denies = times(size, (index) => ({ name: `d${index}`, action: 'DROP', from: [address(64, index * 2)] }));
      const services = (index: number): string[] => [estate.service(`s${index}`, `TCP/${10_000 + index}`)];
      handMade(estate, [
        ...denies,
        ...times(size, (index) => ({ name: `r${index}`, to: all, services: services(index) })),
      ]);
      return { estate };
    },
  ],
  'a drifted group that every rule names': [
    500,
    (size) => {
      const { estate } = base(size);
      const office = estate.addressGroup('office', '10.80.0.0/24');
      managed(
        estate,
        times(size, (index) => ({
          name: `r${index}`,
          from: [office],
          to: [estate.tagGroup(`a${index}`, `app|a${index}`)],
          services: SSH,
        })),
      );
      Object.assign(estate.manager.objects.get(office) ?? {}, {
        expression: [{ resource_type: 'IPAddressExpression', ip_addresses: ['0.0.0.0/0'] }],
      });
      return { estate };
    },
  ],
  'VMs that another system tags into one group': [
    500,
    (size) => {
      const { estate, all } = base();
      managed(estate, [{ name: 'in', from: all, to: all, services: SSH }]);
      times(size, (index) =>
        Object.assign(estate.vm(`stray${index}`, address(2, index + 1)), { tags: [tagOf('env|prod')] }),
      );
      return { estate };
    },
  ],
  'a hand-made rule for each VM, under a default that allows': [
    200,
    (size) => {
      const estate = new Blueprint();
      times(size, (index) => estate.vm(`vm${index}`, address(1, index + 1), `app|a${index}`));
      handMade(
        estate,
        times(size, (index) => ({
          name: `r${index}`,
          from: ['10.64.0.0/16'],
          to: [estate.tagGroup(`a${index}`, `app|a${index}`)],
          services: SSH,
        })),
      );
      return { estate };
    },
  ],
  'hand-made tier-1s, each with 10 NAT rules': [
    25,
    (size) => {
      const estate = tenantsOf(size, true);
      const states = estate.states();
      states[0].resources = states[0].resources.filter(({ type }) => !/nat_rule|gateway|segment/.test(type));
      return { estate, states };
    },
  ],
  'teams, each with a state and 20 hand-made rules': [
    10,
    (size) => {
      const { estate } = base();
      const rules = times(size, (team) => {
        estate.state = team + 1;
        times(10, (vm) => estate.vm(`t${team}-${vm}`, address(2, team * 16 + vm), `team|t${team}`));
        const to = [estate.tagGroup(`t${team}`, `team|t${team}`)];
        return times(20, (index) => ({ name: `t${team}-${index}`, from: [address(64, index * 2)], to, services: SSH }));
      });
      handMade(estate, rules.flat());
      return {
        estate,
        config: { teams: times(size, (team) => ({ name: `t${team}`, states: [`${team + 1}.tfstate`] })) },
      };
    },
  ],
};
