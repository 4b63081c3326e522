export type Value = string | number | boolean | null | readonly Value[] | { readonly [key: string]: Value };

/** An object's normal form: state and the live platform both reduce to one, keyed by Terraform's attribute names. */
export type Form = { readonly [attribute: string]: Value };

export interface ObjectRef {
  /** The name of its `ObjectType`. */
  type: string;
  /** Unique within the type, and lasting: it survives renumbering and reissued ids. */
  key: string;
}

export interface ChangedBy {
  user: string;
  /** ISO 8601. */
  at?: string;
}

export interface LiveObject<F extends Form = Form> extends ObjectRef {
  /** The platform's own id, for people. */
  id: string;
  name: string;
  form: F;
  parent?: ObjectRef;
  /** Its place among its parent's children, lowest first. May be fractional. */
  position?: number;
  /** Installed or discovered by the platform itself, so never unmanaged. */
  builtIn?: boolean;
  changedBy?: ChangedBy;
}

export function refId({ type, key }: ObjectRef): string {
  return `${type} ${key}`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** JSON with sorted keys: equal values give equal text. */
export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  if (!isRecord(value)) return JSON.stringify(value) ?? 'null';
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys.sort().map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

/** Every string within a value. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
