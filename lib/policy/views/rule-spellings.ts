/** For text that a rule's field never holds, what to write in its place. */
export type Cure = (text: string) => string | undefined;

const CATEGORIES = [
  ...['Ethernet', 'Emergency', 'Infrastructure', 'Environment', 'Application'],
  ...['SystemRules', 'SharedPreRules', 'LocalGatewayRules', 'AutoServiceRules', 'Default'],
];

/** People copy `ANY` and paths from the platform, and `group:db` from a flow. */
export const cureOfName: Cure = (text) => {
  if (/^(?:any|\*)$/i.test(text)) return text === 'any' ? undefined : 'Write "any".';
  const name = /^(?:\/(?:infra|global-infra|orgs)\/.*\/|group:|vm:)(.+)$/.exec(text)?.[1];
  return name && `The list holds names alone, such as "${name}".`;
};

export const cureOfTag: Cure = (text) =>
  text.includes('|') ? undefined : `Write the scope, a bar and the tag: "${text.replace(/^(?!.*[:=])|[:=]/, '|')}".`;

export const cureOfCategory: Cure = (text) => {
  const category = CATEGORIES.find((each) => each.toLowerCase() === text.toLowerCase());
  return category && category !== text ? `Write "${category}".` : undefined;
};
