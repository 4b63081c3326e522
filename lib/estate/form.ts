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
  /** The account that made it, where the platform says. */
  createdBy?: string;
  /** Another system makes and edits it, so it is never unmanaged. It counts in every verdict. */
  isManagedElsewhere?: boolean;
  /** In a preview: the fields that are not known until the apply. What `form` holds for them proves nothing. */
  unknown?: readonly string[];
}

export function refId({ type, key }: ObjectRef): string {
  return `${type} ${key}`;
}

/** How a preview shows a value that the plan does not have. */
export const UNKNOWN = '(known after apply)';

/** Stands in a form for one such value. Two may turn out differently, so each says which it is. */
export function unknownAt(place: string): string {
  return UNKNOWN.replace(')', () => `: ${place})`);
}

export function isUnknown(text: string): boolean {
  return text.includes(UNKNOWN.slice(0, -1));
}
