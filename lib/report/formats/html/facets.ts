import { append } from '../../../collections.ts';
import type { Control, Finding, Report } from '../../../findings/schema.ts';
import { type Cause, NO_TEAM } from '../../causes.ts';

/** What has a menu above the findings, in order. */
export const MENUS = ['severity', 'status', 'team', 'target', 'policy', 'check', 'editor', 'kind'] as const;
/** What only a link chooses. Its menu appears while it is chosen. */
export const LINKED = ['cause', 'control', 'waiver'] as const;

export type Facet = (typeof MENUS)[number] | (typeof LINKED)[number];

/** The values by which a finding can be filtered. */
export type FacetsOf = (finding: Finding) => Record<Facet, readonly string[]>;

type Notice = Report['waivers'][number];

export function facetsIn({ findings, controls, waivers }: Report, causes: readonly Cause[]): FacetsOf {
  const hasTeams = findings.some(({ teams }) => teams?.length);
  const causeOf = new Map(causes.flatMap((cause) => cause.findings.map((finding) => [finding, causeValue(cause)])));
  const [controlsOf, noticesOf] = [valuesById(controls, controlValue), valuesById(waivers, noticeValue)];
  const some = (value: string | undefined): string[] => (value ? [value] : []);
  return (finding) => {
    const { id, severity, teams, target, place, object, check, changedBy, kind, waived } = finding;
    return {
      severity: [severity],
      status: [statusOf(finding)],
      team: teams ?? (hasTeams ? [NO_TEAM] : []),
      target: [target],
      policy: some(object && /(?:policy|section)$/.test(object.type) ? object.name : place?.name),
      check: some(check),
      editor: some(changedBy?.user),
      kind: [kind],
      cause: some(causeOf.get(finding)),
      control: controlsOf.get(id) ?? [],
      waiver: [...some(waived && waiverValue(waived)), ...(noticesOf.get(id) ?? [])],
    };
  };
}

function valuesById<Item extends { findings?: string[] }>(
  items: readonly Item[],
  valueFor: (item: Item) => string,
): Map<string, string[]> {
  const values = new Map<string, string[]>();
  for (const item of items) for (const id of item.findings ?? []) append(values, id, valueFor(item));
  return values;
}

export function statusOf({ waived, history }: Finding): string {
  return waived ? 'waived' : (history ?? 'open');
}

export function causeValue({ label, severity }: Cause): string {
  return `${label} (${severity})`;
}

export function controlValue({ pack, id, target }: Control): string {
  return `${pack} ${id} on ${target}`;
}

export function waiverValue({ reason, expires }: Pick<Notice, 'reason' | 'expires'>): string {
  return `${reason}, until ${expires}`;
}

export function noticeValue({ line, selects }: Notice): string {
  return line ? `line ${line}` : selects;
}
