const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?=\/?$)/i;

export type UrnType = 'network' | 'vapp' | 'vm' | 'vdc' | 'gateway' | 'vdcGroup';

/** The UUID that ends a URN or an href. An href is only ever a source of ids: it is never followed. */
export function uuidIn(reference: unknown): string | undefined {
  return typeof reference === 'string' ? UUID.exec(reference)?.[0].toLowerCase() : undefined;
}

/** The key of an object, from its URN or href. Other text is a name, even if it ends in a UUID. */
export function urnIn(type: UrnType, reference: unknown): string | undefined {
  const uuid = /^urn:vcloud:|\/api\//i.test(String(reference)) ? uuidIn(reference) : undefined;
  return uuid && `urn:vcloud:${type}:${uuid}`;
}

/** A URN as one step of a path. Its colons stay as the SDK sends them. */
export function inPath(urn: string): string {
  return encodeURIComponent(urn).replaceAll('%3A', ':');
}

export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

export function isSystemOrg(org: string): boolean {
  return sameName(org, 'System');
}

export function isVdcGroup(urn: unknown): boolean {
  return String(urn).includes(':vdcGroup:');
}
