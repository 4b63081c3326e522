export function append<K, V>(groups: Map<K, V[]>, key: K, item: V): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

export function groupBy<K, V>(items: Iterable<V>, keyOf: (item: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

export function unique<V>(items: Iterable<V>): V[] {
  return [...new Set(items)];
}

/** The value under `key`, made on first use. */
export function cached<K, V>(
  values: Pick<Map<K, V>, 'has' | 'get'> & { set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  const known = values.get(key);
  if (known !== undefined || values.has(key)) return known as V;
  const value = make();
  values.set(key, value);
  return value;
}

export function unlessEmpty<V>(items: V[] | undefined): V[] | undefined {
  return items?.length ? items : undefined;
}
