import type { Attributes } from '../../estate/object-type.ts';
import { asList, pick } from '../../json.ts';
import type { ResourceInstance } from '../../state/types.ts';
import { entriesOf, parsedOrSelf } from './inputs.ts';

const LONGEST_REASON = 1000;
/** A shorter value, such as `2`, is hidden only where it stands alone. */
const SHORTEST_HIDDEN_WITHIN_WORDS = 4;
const SECRET_PROPERTY = /pass|secret|token|key|credential/i;

interface Secret {
  label: string;
  value: unknown;
}

/** Why the last request failed, with every input's value replaced by its name. */
export function failureReason(
  deployment: Attributes,
  resources: readonly Attributes[],
  owners: readonly ResourceInstance[],
): string {
  const details = pick(deployment, 'lastRequest.details');
  if (typeof details !== 'string' || !details || pick(deployment, 'lastRequest.status') === 'SUCCESSFUL') return '';
  const inputs = [
    deployment.inputs,
    pick(deployment, 'lastRequest.inputs'),
    ...owners.flatMap(({ attributes }) => [attributes.inputs, attributes.inputs_including_defaults]),
  ];
  const properties = [
    ...resources.map((resource) => resource.properties),
    ...owners.flatMap(({ attributes }) => asList(pick(attributes, 'resources.*.properties_json'))),
  ];
  const reason = hide(details, [
    ...inputs.flatMap(entriesOf).map(([key, value]) => ({ label: `[input ${key}]`, value })),
    ...properties.flatMap((value) => secretProperties(typeof value === 'string' ? parsedOrSelf(value) : value)),
  ]).trim();
  return reason.length > LONGEST_REASON ? `${reason.slice(0, LONGEST_REASON)}…` : reason;
}

function secretProperties(properties: unknown): Secret[] {
  if (Array.isArray(properties)) return properties.flatMap(secretProperties);
  return entriesOf(properties).flatMap(([key, value]) =>
    SECRET_PROPERTY.test(key) ? { label: `[property ${key}]`, value } : secretProperties(value),
  );
}

/** Every place is found before any is replaced, so that one value within or across another leaves nothing behind. */
function hide(text: string, secrets: readonly Secret[]): string {
  const places = secrets.flatMap(({ label, value }) =>
    [...new Set(leavesOf(value).flatMap(spellingsOf))].flatMap((spelling) =>
      startsOf(spelling, text).map((start) => ({ label, start, end: start + spelling.length })),
    ),
  );
  let shown = '';
  let done = 0;
  for (const { label, start, end } of places.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (start >= done) shown += text.slice(done, start) + label;
    done = Math.max(done, end);
  }
  return shown + text.slice(done);
}

function leavesOf(value: unknown): string[] {
  if (typeof value === 'number') return [String(value)];
  if (typeof value === 'object') return Object.values(value ?? {}).flatMap(leavesOf);
  if (typeof value !== 'string') return [];
  const inner = /^[[{]/.test(value) ? parsedOrSelf(value) : value;
  return inner === value ? [value, ...value.split(/\r?\n/)] : leavesOf(inner);
}

/** The ways in which a message may quote a value. */
function spellingsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const plain = [value.trim(), JSON.stringify(value).slice(1, -1)];
  if (value.length < SHORTEST_HIDDEN_WITHIN_WORDS) return plain.filter((spelling) => spelling.trim());
  const inForm = new URLSearchParams({ '': value }).toString().slice(1);
  const encoded = [encodeURIComponent(bytes.toString()), inForm, bytes.toString('base64')];
  return [...plain, value.toLowerCase(), value.toUpperCase(), ...encoded].filter((spelling) => spelling.trim());
}

function startsOf(spelling: string, text: string): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(spelling); at >= 0; at = text.indexOf(spelling, at + 1)) {
    const neighbours = text.charAt(at - 1) + text.charAt(at + spelling.length);
    if (spelling.length >= SHORTEST_HIDDEN_WITHIN_WORDS || !/[\p{L}\d]/u.test(neighbours)) starts.push(at);
  }
  return starts;
}
