export type Headers = Record<string, string>;

export interface HttpRequest {
  method?: 'GET' | 'POST' | 'DELETE';
  /** Under the target's URL. It holds no query. Pass each id in it through `encodeURIComponent`. */
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  headers?: Headers;
  body?: string;
  /** The caller has another way to read this, so a stall does not count the manager as down. */
  mayStall?: boolean;
  /** For a request that is not safe to repeat, such as one that consumes a page token. */
  once?: boolean;
}

export interface HttpReply {
  /** "GET /path", for messages. */
  label: string;
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string | undefined>;
  /** Each `name=value` that the reply sets. */
  cookies: string[];
  text: string;
}

/** Sends a request, and throws an `HttpError` unless the reply is a whole 2xx one. */
export interface Sender {
  send(request: HttpRequest): Promise<HttpReply>;
}

export interface HttpLimits {
  /** Requests at once. Default: 8. */
  concurrency?: number;
  perSecond?: number;
}
