import { groupBy, unique } from '../collections.ts';
import { kindOfResource, PLATFORM_KINDS, type PlatformKind } from '../config/kinds.ts';
import type { StateSource } from '../config/schema.ts';
import type { ResourceInstance } from '../state/types.ts';
import { compareText } from '../text.ts';
import type { Survey } from './survey.ts';

/** A target, as far as it is known. */
export interface Draft {
  name: string;
  kind: PlatformKind;
  /** Set when the platform is reached through several aliases. */
  provider?: string;
  sources: StateSource[];
  instances: ResourceInstance[];
  url?: string;
  /** `isConfirmed` only when a person vouched for it. */
  fingerprint?: { value: string; isConfirmed: boolean };
}

/** One target for each provider alias of each platform that the states manage. */
export function draftTargets(surveys: readonly Survey[]): Draft[] {
  const managed = surveys.flatMap(({ source, states }) =>
    states.flatMap(({ instances }) =>
      instances.flatMap((instance) => (instance.mode === 'managed' ? { source, instance } : [])),
    ),
  );
  const byKind = groupBy(managed, ({ instance }) => kindOfResource(instance.type));
  const names = new Set<string>();
  return PLATFORM_KINDS.flatMap((kind) => {
    const byProvider = [...groupBy(byKind.get(kind) ?? [], ({ instance }) => instance.provider)];
    const hasAliases = byProvider.length > 1;
    return byProvider
      .sort(([a], [b]) => compareText(a, b))
      .map(([provider, found]) => ({
        name: claimName(hasAliases ? `${kind}${provider.replace(/^[^.]*/, '')}` : kind, names),
        kind,
        provider: hasAliases ? provider : undefined,
        sources: unique(found.map(({ source }) => source)),
        instances: found.map(({ instance }) => instance),
      }));
  });
}

function claimName(text: string, taken: Set<string>): string {
  const wanted = (text.toLowerCase().match(/[a-z\d]+/g) ?? []).join('-').slice(0, 60);
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}-${number}`;
  taken.add(name);
  return name;
}

/** Aliases that all lead to one manager are one target. Apart, each would report the others' objects as unmanaged. */
export function mergeAliases(drafts: readonly Draft[]): Draft[] {
  return [...groupBy(drafts, ({ kind }) => kind)].flatMap(([kind, aliases]) => {
    const url = aliases[0]?.url;
    if (!url || aliases.some((alias) => alias.url !== url)) return aliases;
    return {
      name: kind,
      kind,
      url,
      sources: unique(aliases.flatMap(({ sources }) => sources)),
      instances: aliases.flatMap(({ instances }) => instances),
      fingerprint: aliases.find(({ fingerprint }) => fingerprint)?.fingerprint,
    };
  });
}

/** The Cloud Director organisations that the resources name, the most used first. */
export function organisationsOf({ instances }: Draft): string[] {
  const named = instances.flatMap(({ attributes: { org }, sensitive }) =>
    typeof org === 'string' && org.trim() && !sensitive.some(([first]) => first === 'org') ? org : [],
  );
  return [...groupBy(named, (org) => org)].sort(([, a], [, b]) => b.length - a.length).map(([org]) => org);
}
