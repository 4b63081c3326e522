import { type CipherGCMTypes, createDecipheriv, pbkdf2 } from 'node:crypto';
import { promisify } from 'node:util';
import * as z from 'zod';
import { DriftwallError } from '../../errors.ts';
import { parseJson } from '../json.ts';
import { parsePart } from './damage.ts';

/** The file sets the cost of its own key. OpenTofu's default is 600,000. */
const MOST_ITERATIONS = 10_000_000;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

const envelopeSchema = z.object({
  meta: z.record(z.string(), z.string()),
  encrypted_data: z.string(),
  encryption_version: z.string(),
});

const derivationSchema = z.object({
  salt: z.string(),
  iterations: z.int().positive(),
  hash_function: z.enum(['sha256', 'sha512']),
  key_length: z.literal([16, 24, 32]),
});

/** Opens a state that OpenTofu encrypted with the `pbkdf2` key provider and the `aes_gcm` method. */
export async function decryptState(document: unknown, passphrases: () => Promise<string[]>): Promise<Buffer> {
  const envelope = parsePart(envelopeSchema, document, 'it');
  // A configuration can rename the keys of `meta`, so only their values tell the key provider.
  const derivations = Object.values(envelope.meta).flatMap(
    (encoded) => derivationSchema.safeParse(parseJson(Buffer.from(encoded, 'base64').toString())).data ?? [],
  );
  if (derivations.length === 0 || envelope.encryption_version !== 'v0') {
    throw new DriftwallError(
      'The state is encrypted, but not with a passphrase (pbkdf2). Give driftwall the output of "tofu state pull".',
    );
  }
  if (derivations.reduce((sum, { iterations }) => sum + iterations, 0) > MOST_ITERATIONS) {
    throw new DriftwallError(`The state's key takes more than the limit of ${MOST_ITERATIONS} iterations. Use fewer.`);
  }
  const sealed = Buffer.from(envelope.encrypted_data, 'base64');
  for (const passphrase of await passphrases()) {
    for (const { salt, iterations, key_length, hash_function } of derivations) {
      const key = await promisify(pbkdf2)(
        passphrase,
        Buffer.from(salt, 'base64'),
        iterations,
        key_length,
        hash_function,
      );
      const plain = unseal(sealed, key);
      if (plain) return plain;
    }
  }
  throw new DriftwallError(
    'The passphrase does not decrypt the state. Check it; if it is right, the state is corrupt.',
  );
}

function unseal(sealed: Buffer, key: Buffer): Buffer | undefined {
  try {
    const cipher = `aes-${key.length * 8}-gcm` as CipherGCMTypes;
    const decipher = createDecipheriv(cipher, key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch {
    return undefined;
  }
}
