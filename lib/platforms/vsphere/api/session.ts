import * as z from 'zod';
import { DriftwallError } from '../../../errors.ts';
import { proveLogin } from '../../../http/session.ts';
import type { Headers, Sender } from '../../../http/types.ts';
import { type Call, isFault, referenceSchema, soapCall } from './soap.ts';

const OLDEST_API = '6.5';
/** Enough for a long read to outlive several sessions, and too few to lock an account. */
const MOST_LOGINS = 4;

const serviceSchema = z.object({
  rootFolder: referenceSchema,
  propertyCollector: referenceSchema,
  viewManager: referenceSchema,
  sessionManager: referenceSchema,
  authorizationManager: referenceSchema,
  eventManager: referenceSchema,
  about: z.object({
    apiType: z.string(),
    apiVersion: z.string().regex(/^[\w.]+$/),
    instanceUuid: z.string().optional(),
  }),
});

export type Service = z.output<typeof serviceSchema>;

export interface Account {
  username: string;
  password: string;
}

/** What vCenter says of itself before any login. */
export async function readService(http: Sender): Promise<Service> {
  const on = { type: 'ServiceInstance', id: 'ServiceInstance' };
  const call = { method: 'RetrieveServiceContent', on, returns: serviceSchema } as const;
  return (await soapCall(http, { SOAPAction: `urn:vim25/${OLDEST_API}` }, call)).result;
}

/** A SOAP session. Views and page tokens die with it, so it repeats whole reads rather than single requests. */
export class VimSession {
  readonly service: Service;
  readonly #http: Sender;
  readonly #account: Account;
  /** vCenter hides every property that is newer than the version asked for. */
  readonly #version: Headers;
  #cookie: Headers = {};
  #logins = 0;
  #lastLogin: Promise<void> = Promise.resolve();

  constructor(http: Sender, service: Service, account: Account) {
    this.service = service;
    this.#http = http;
    this.#account = account;
    this.#version = { SOAPAction: `urn:vim25/${service.about.apiVersion}` };
  }

  logIn(): Promise<void> {
    this.#logins++;
    this.#lastLogin = this.#sendLogin();
    return this.#lastLogin;
  }

  /** Throws if the latest login failed, so that nothing tries the credentials again. */
  requireLogin(): Promise<void> {
    return this.#lastLogin;
  }

  async #sendLogin(): Promise<void> {
    const { cookies } = await proveLogin(() =>
      soapCall(this.#http, this.#version, {
        method: 'Login',
        on: this.service.sessionManager,
        with: { userName: this.#account.username, password: this.#account.password },
        returns: z.object({}),
      }),
    );
    if (cookies.length === 0) {
      throw new DriftwallError('The login set no cookie. Check that any proxy in front of vCenter passes cookies on.');
    }
    this.#cookie = { Cookie: cookies.join('; ') };
  }

  /** Also destroys the session's views. If it fails, the session idles out, and what was read still stands. */
  async logOut(): Promise<void> {
    await this.call({ method: 'Logout', on: this.service.sessionManager, returns: z.unknown() }).catch(() => undefined);
  }

  async call<T>(call: Call<T>): Promise<T> {
    return (await soapCall(this.#http, { ...this.#version, ...this.#cookie }, call)).result;
  }

  /** Runs `read` from its start again, in a new session, whenever the session ends under it. One at a time. */
  async persist<T>(read: () => Promise<T>): Promise<T> {
    await this.requireLogin();
    try {
      return await read();
    } catch (error) {
      if (!isFault(error, 'NotAuthenticated') || this.#logins >= MOST_LOGINS) throw error;
      await this.logIn();
      return this.persist(read);
    }
  }
}
