import type { Assessment, Drift } from '../../../drift/types.ts';
import { text } from '../../../estate/codecs.ts';
import { type Field, nounOf } from '../../../estate/object-type.ts';
import { codeParagraph, planCommand, shellWord } from '../../../findings/quote.ts';

export const label: Field<string> = { as: text, severity: 'low' };

export const SYNCHRONIZE =
  'Make sure that the policy says what it should, then choose Synchronize Firewall Config in Service Composer. Applying again will not cure it: the provider reads only the policy.';

/** For a change in a field that the provider never reads back. */
export function unseenChange({ kind, type, changes }: Drift): Assessment | undefined {
  if (kind !== 'changed') return undefined;
  return {
    fix: changes.some(({ field }) => field === 'name')
      ? `Give the ${nounOf(type)} its name back in NSX before any apply: the provider looks it up by name, and takes a rename for a deletion.`
      : 'The provider never reads this back, so applying again will not cure it. Set the expected value in NSX by hand.',
  };
}

/** For an object whose loss makes the provider's refresh crash or stop. */
export function fatalLoss({ kind, instance }: Drift): Assessment | undefined {
  if (kind !== 'missing' || !instance) return undefined;
  const steps = [codeParagraph(`terraform state rm ${shellWord(instance.address)}`), planCommand(instance.address)];
  return {
    fix: `The provider's refresh fails on this, so applying again will not cure it. Take it out of state, then plan and apply:\n\n${steps.join('\n')}`,
  };
}
