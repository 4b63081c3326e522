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
}

export function refId({ type, key }: ObjectRef): string {
  return `${type} ${key}`;
}
