import { isRecord } from '../json.ts';
import type { Estate } from './estate.ts';
import type { LiveObject, Value } from './form.ts';

/** An object's tags or labels, each as `scope|tag`, or as its name alone where the platform's tags have no scope. */
export function tagsOf({ form }: LiveObject, estate: Estate): string[] {
  const tags = form.tag ?? form.tags ?? form.labels;
  if (isRecord(tags)) return Object.entries(tags).map(([key, value]) => `${key}|${value}`);
  return (Array.isArray(tags) ? tags : []).map((tag: Value) =>
    isRecord(tag) ? `${tag.scope}|${tag.tag}` : (estate.at({ type: 'tag', key: `${tag}` })?.name ?? `${tag}`),
  );
}
