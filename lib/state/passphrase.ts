import { readSecret } from '../aws/secrets.ts';
import type { Environment } from '../config/credentials.ts';
import type { StateSource } from '../config/schema.ts';
import { DriftwallError } from '../errors.ts';

/** A literal `passphrase`, in HCL or JSON. */
const PASSPHRASE_SETTING = /\bpassphrase"?\s*[=:]\s*("(?:[^"\\\n]|\\["\\/nrt]|\\u[\da-fA-F]{4})*")/g;

/** The passphrases to try on a source's encrypted states. */
export async function findPassphrases({ passphrase }: StateSource, environment: Environment): Promise<string[]> {
  if (passphrase && 'secret' in passphrase) {
    const secret = await readSecret(passphrase.secret);
    return [...passphrasesIn(secret), secret];
  }
  if (passphrase) {
    const value = environment[passphrase.env];
    if (value) return [value];
    throw new DriftwallError(`The state is encrypted, and the variable ${passphrase.env} is not set. Set it.`);
  }
  const found = passphrasesIn(environment.TF_ENCRYPTION ?? '');
  if (found.length > 0) return found;
  throw new DriftwallError('The state is encrypted. Give its source a "passphrase", or set TF_ENCRYPTION.');
}

function passphrasesIn(settings: string): string[] {
  return [...settings.matchAll(PASSPHRASE_SETTING)].map(([, quoted = '""']) =>
    String(JSON.parse(quoted)).replace(/([$%])\1\{/g, '$1{'),
  );
}
