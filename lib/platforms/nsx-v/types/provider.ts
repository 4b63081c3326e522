import type { Assessment, Claim, Drift, ResourceType } from '../../../drift/types.ts';
import { DriftwallError } from '../../../errors.ts';
import { text } from '../../../estate/codecs.ts';
import { expectedForm, type Field, nounOf, type ObjectType } from '../../../estate/object-type.ts';
import { codeParagraph, planCommand, shellWord } from '../../../findings/quote.ts';
import type { ResourceInstance } from '../../../state/types.ts';

export const label: Field<string> = { as: text, severity: 'low' };

export const SYNCHRONIZE =
  'Make sure that the policy says what it should, then choose Synchronize Firewall Config in Service Composer. Applying again will not cure it: the provider reads only the policy.';

export function required({ attributes }: ResourceInstance, name: string): string {
  const value = text.safeParse(attributes[name]).data;
  if (!value) throw new DriftwallError(`its state has no ${name}.`);
  return value;
}

export function claimOf(type: ObjectType, instance: ResourceInstance, key: string): Claim {
  const name = text.safeParse(instance.attributes.name).data || key;
  return { type, key, name, form: expectedForm(type, instance.attributes) };
}

/** A resource whose id in state is the manager's `objectId`. The provider matches by name, and so mistakes namesakes. */
export function resourceById(name: string, object: ObjectType): ResourceType {
  return { names: [name], object, claim: (instance) => claimOf(object, instance, required(instance, 'id')) };
}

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
