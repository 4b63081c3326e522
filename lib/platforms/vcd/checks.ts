import type { Check, Violation } from '../../contract/check.ts';
import type { LiveObject } from '../../estate/form.ts';
import { nounOf, type ObjectType } from '../../estate/object-type.ts';
import { codeParagraph, planCommand, shellWord } from '../../findings/quote.ts';
import type { ResourceInstance } from '../../state/types.ts';
import { capitalize } from '../../text.ts';
import { legacyFirewall, pairRules } from './types/legacy-firewall.ts';
import { network } from './types/network.ts';
import { isHalfMade, signsOf } from './types/progress.ts';
import { rule } from './types/rule.ts';
import { vapp } from './types/vapp.ts';
import { vm } from './types/vm.ts';

export const halfMade: Check = {
  id: 'half-made',
  summary: 'A vApp, VM or network whose creation failed or stalled, or that an apply left tainted.',
  *run({ estate, ownersOf }) {
    const reported = new Set<string | undefined>();
    for (const type of [network, vapp, vm] as ObjectType[]) {
      for (const live of estate.all(type)) {
        const owner = ownersOf(live).find(({ deposed }) => !deposed);
        if (reported.has(live.parent?.key) || !(isHalfMade(live.form) || owner?.tainted)) continue;
        reported.add(live.key);
        yield halfMadeViolation(type, live, owner);
      }
    }
  },
};

function halfMadeViolation(type: ObjectType, live: LiveObject, owner?: ResourceInstance): Violation {
  const signs = [...signsOf(live.form), ...(owner?.tainted ? ['Terraform has it as tainted'] : [])];
  return {
    subject: live,
    severity: 'medium',
    title: `The ${nounOf(type)} ${live.name} is half made`,
    detail: `${capitalize(signs.join('; '))}.`,
    evidence: signs,
    fix: cure(owner),
  };
}

function cure(owner?: ResourceInstance): string {
  if (!owner)
    return 'Delete it in Cloud Director before applying again, or the apply will clash with it or adopt it as it is.';
  const { address, tainted } = owner;
  if (!tainted) {
    return `Look at its tasks in Cloud Director. To make it anew:\n\n${planCommand(address, `-replace=${shellWord(address)}`)}`;
  }
  const untaint = codeParagraph(`terraform untaint ${shellWord(address)}`);
  return `The next apply replaces it:\n\n${planCommand(address)}\n\nIf it is sound and must stay:\n\n${untaint}`;
}

export const protocolIgnored: Check = {
  id: 'protocol-ignored',
  summary:
    'A `vcd_firewall_rules` rule that matches every protocol, because the provider did not know the one it names.',
  *run({ estate, ownersOf }) {
    for (const firewall of estate.all(legacyFirewall)) {
      const pairs = ownersOf(firewall).flatMap(({ attributes }) =>
        pairRules(attributes, estate.children(rule, firewall)),
      );
      for (const { written, form, live } of pairs) {
        if (live?.form.protocol !== 'any' || form.protocol !== 'any' || /^(?:any)?$/i.test(written)) continue;
        yield {
          subject: live,
          severity: live.form.policy === 'allow' ? 'high' : 'medium',
          title: `Rule ${live.name} names protocol ${written}, but matches every protocol`,
          detail: 'The provider sends anything but lower-case tcp, udp or icmp as any.',
          fix: 'Write the protocol as tcp, udp or icmp, then plan and apply.',
        };
      }
    }
  },
};
