import XmlBuilder from 'fast-xml-builder';
import * as z from 'zod';
import { DriftwallError } from '../../../errors.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { hasStatus } from '../../../http/failure.ts';
import { shaped } from '../../../http/replies.ts';
import type { Headers, HttpReply, Sender } from '../../../http/types.ts';
import { xmlOf } from '../../../http/xml.ts';
import { isRecord } from '../../../json.ts';
import { isUnread } from './unread-elements.ts';

/** Every SOAP call is a POST, so this list is what keeps the client read-only. */
export type Method =
  | 'RetrieveServiceContent'
  | 'Login'
  | 'Logout'
  | 'CreateContainerView'
  | 'RetrievePropertiesEx'
  | 'ContinueRetrievePropertiesEx'
  | 'QueryEvents';

/** Names a managed object. */
export interface Reference {
  type: string;
  id: string;
}

export interface Call<T> {
  method: Method;
  on: Reference;
  /** In the order of the vendor's schema. */
  with?: Attributes;
  /** The shape of `returnval`. */
  returns: z.ZodType<T>;
}

export const referenceSchema: z.ZodType<Reference> = z
  .object({ '@type': z.string(), '#text': z.string() })
  .transform((element) => ({ type: element['@type'], id: element['#text'] }));

export function referenceElement({ type, id }: Reference): Attributes {
  return { '@type': type, '#text': id };
}

/** The text of an element, with or without attributes. For a reference, that is its managed object id. */
export function textOf(element: unknown): string {
  const text = isRecord(element) ? element['#text'] : element;
  return typeof text === 'string' ? text : '';
}

/** An element's `xsi:type`, whichever prefix the server binds that namespace to. */
export function typeOf(element: unknown): string {
  return textOf(member(element, (name) => name.startsWith('@') && name.endsWith(':type'))).replace(/^.*:/, '');
}

function member(element: unknown, matches: (name: string) => boolean): unknown {
  return isRecord(element) ? element[Object.keys(element).find(matches) ?? ''] : undefined;
}

function child(element: unknown, localName: string): unknown {
  return member(element, (name) => name === localName || (name.endsWith(`:${localName}`) && !name.startsWith('@')));
}

export const GRANT_READ_ONLY = "Give the account the Read-only role on the vCenter's root, with propagation.";

const CURES = new Map([
  ['InvalidLogin', 'Check the credentials. The login was not tried again, so as not to lock the account.'],
  ['NoPermission', GRANT_READ_ONLY],
  ['NotAuthenticated', 'The session kept ending. Check that any proxy in front of vCenter passes cookies on.'],
]);

export function cureFor(faultKind: string): string {
  return CURES.get(faultKind) ?? "Check vCenter's health, then run again.";
}

/** A call that vCenter refused. Its own words are left out, since they can quote the request. */
export class Fault extends DriftwallError {
  readonly kind: string;
  /** The managed object that the fault is about, if it names one. */
  readonly subject: string;

  constructor(method: Method, kind: string, subject = '') {
    super(`vCenter refused ${method} (${kind}). ${cureFor(kind)}`);
    this.kind = kind;
    this.subject = subject;
  }
}

export function isFault(error: unknown, ...kinds: string[]): error is Fault {
  return error instanceof Fault && kinds.includes(error.kind);
}

const builder = new XmlBuilder({ ignoreAttributes: false, attributeNamePrefix: '@', suppressBooleanAttributes: false });

export async function soapCall<T>(
  http: Sender,
  headers: Headers,
  call: Call<T>,
): Promise<{ result: T; cookies: string[] }> {
  const { method } = call;
  const body = builder.build({
    '?xml': { '@version': '1.0', '@encoding': 'UTF-8' },
    'soapenv:Envelope': {
      '@xmlns:soapenv': 'http://schemas.xmlsoap.org/soap/envelope/',
      '@xmlns:xsi': 'http://www.w3.org/2001/XMLSchema-instance',
      'soapenv:Body': { [method]: { '@xmlns': 'urn:vim25', _this: referenceElement(call.on), ...call.with } },
    },
  });
  const sent = await http
    .send({ method: 'POST', path: '/sdk', headers: { 'Content-Type': 'text/xml; charset=utf-8', ...headers }, body })
    .catch((error) => Promise.reject((hasStatus(error, 500) && faultIn(error.reply, method)) || error));
  const reply = { ...sent, label: method };
  const response = child(bodyOf(reply), `${method}Response`);
  if (response === undefined) {
    throw new DriftwallError(`vCenter answered ${method} with something else. Check the url and the network path.`);
  }
  return { result: shaped(reply, child(response, 'returnval'), call.returns), cookies: reply.cookies };
}

function bodyOf(reply: HttpReply): unknown {
  return child(xmlOf(reply, 'Envelope', z.unknown(), isUnread), 'Body');
}

function faultIn(reply: HttpReply, method: Method): Fault | undefined {
  try {
    const detail = child(child(bodyOf(reply), 'Fault'), 'detail');
    const fault = member(detail, (name) => !/^[@#]/.test(name));
    const kind = typeOf(fault);
    return /^\w+$/.test(kind)
      ? new Fault(method, kind, textOf(child(fault, 'obj') ?? child(fault, 'object')))
      : undefined;
  } catch {
    // A 500 that is not SOAP comes from something in front of vCenter, and its status says all there is.
    return undefined;
  }
}
