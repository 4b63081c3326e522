import * as z from 'zod';
import { readSecret } from '../aws/secrets.ts';
import { DriftwallError } from '../errors.ts';
import type { Target } from './schema.ts';
import { readUserFile } from './yaml-file.ts';

const credentialsSchema = z
  .object({
    username: z.string(),
    password: z.string(),
    token: z.string(),
    certificate: z.string(),
    key: z.string(),
    clientId: z.string(),
    clientSecret: z.string(),
  })
  .partial();

/** `certificate` and `key` are PEM text. Each platform says which fields it needs. */
export type Credentials = z.output<typeof credentialsSchema>;

/** The variables that may hold each field. The first that is set counts; one named `…_FILE` holds a path. */
export type EnvironmentNames = { readonly [Field in keyof Credentials]?: readonly string[] };

export type Environment = Readonly<Record<string, string | undefined>>;

export async function resolveCredentials(
  target: Target,
  providerNames: EnvironmentNames,
  environment: Environment,
): Promise<Credentials> {
  const credentials = await readCredentials(target, providerNames, environment);
  // No token holds white space, but one that was pasted or saved to a file often gains some.
  return { ...credentials, token: credentials.token?.replace(/\s/g, '') };
}

async function readCredentials(
  { credentials }: Target,
  providerNames: EnvironmentNames,
  environment: Environment,
): Promise<Credentials> {
  if (credentials?.secret) return parseSecret(credentials.secret, await readSecret(credentials.secret));
  for (const [field, name] of Object.entries(credentials?.env ?? {})) {
    if (environment[name]) continue;
    // What is not written like a variable may be the password itself, put there by mistake.
    const shown = /^[A-Z_][A-Z\d_]*$/.test(name) ? name : `that credentials.env.${field} names`;
    throw new DriftwallError(`The environment variable ${shown} is not set. Set it, or change "credentials".`);
  }

  const found: Record<string, string> = {};
  for (const [field, names] of Object.entries(credentials?.env ?? providerNames)) {
    const name = [names].flat().find((candidate) => environment[candidate]) ?? '';
    const value = environment[name];
    if (value) found[field] = name.endsWith('_FILE') ? await readUserFile(value) : value;
  }
  return found;
}

function parseSecret(id: string, text: string): Credentials {
  try {
    return credentialsSchema.parse(JSON.parse(text));
  } catch {
    throw new DriftwallError(`The secret ${id} must be JSON such as {"username": "…", "password": "…"}.`);
  }
}

/** For a platform that finds none of the combinations that it can log in with. */
export function missingCredentials(needed: string, names: EnvironmentNames): DriftwallError {
  const variables = Object.values(names).map(([first]) => first);
  return new DriftwallError(
    `Logging in needs ${needed}. Give the target "credentials", or set the provider's variables (${variables.join(', ')}).`,
  );
}
