import { posix } from 'node:path';
import { DriftwallError } from '../../errors.ts';
import { isRecord } from '../../json.ts';
import { decodeText } from '../../text.ts';
import { parseJson } from '../json.ts';
import type { State } from '../types.ts';
import { decryptState } from './encryption.ts';
import { readFormat3 } from './format-3.ts';
import { readFormat4 } from './format-4.ts';

const STATE_NAME = /\.(?:tf)?state(?:\.json)?$/i;
const STATE_KEYS = ['lineage', 'serial', 'terraform_version'];
const ZIP_SIGNATURE = 'PK\x03\x04';

/** The file is plainly something else, and no damaged state. A glob passes over it. */
export class NotAState extends DriftwallError {}

export interface ParseOptions {
  keep(type: string): boolean;
  passphrases(): Promise<string[]>;
}

export async function parseState(bytes: Uint8Array, uri: string, options: ParseOptions): Promise<State> {
  const text = decodeText(bytes);
  const document = parseJson(text);
  if (!isRecord(document)) throw whyNotJson(text, uri);
  if ('encrypted_data' in document) return parseState(await decryptState(document, options.passphrases), uri, options);
  if (isBackendStub(document)) {
    throw new NotAState(
      'This file only names a backend. Give the state that the backend holds, such as s3://bucket/key.',
    );
  }
  if (document.version === 4 && claimsToBeState(document, uri)) {
    return { uri, instances: [...readFormat4(document, uri, options.keep)] };
  }
  if (document.version === 3 && claimsToBeState(document, uri)) {
    return { uri, instances: [...readFormat3(document, uri, options.keep)] };
  }
  throw whyUnknown(document, uri);
}

/** An old state can name its backend too, so only one without resources is a stub. */
function isBackendStub({ backend, modules, resources }: Record<string, unknown>): boolean {
  const holdsResources = (module: unknown): boolean =>
    isRecord(module) && Object.keys(module.resources ?? {}).length > 0;
  return isRecord(backend) && !resources && !(Array.isArray(modules) && modules.some(holdsResources));
}

function claimsToBeState(document: Record<string, unknown>, uri: string): boolean {
  const hasBody = 'version' in document && ('resources' in document || 'modules' in document);
  return (
    STATE_NAME.test(uri) || (!('format_version' in document) && (hasBody || STATE_KEYS.some((key) => key in document)))
  );
}

function whyNotJson(text: string, uri: string): DriftwallError {
  if (text === '') return new NotAState('The file is empty. Restore its last good version, or pull the state again.');
  const isNamedState = STATE_NAME.test(uri);
  if (text.startsWith(ZIP_SIGNATURE)) {
    return new (isNamedState ? DriftwallError : NotAState)(
      'This is a saved plan or an archive. Give the state itself.',
    );
  }
  // Keys need no extension, so a file without one could be a state that was overwritten.
  const mayBeState = isNamedState || /^\s*\{/.test(text) || posix.extname(uri) === '';
  return new (mayBeState ? DriftwallError : NotAState)(
    'The state is not valid JSON: it is cut off or corrupt. Restore its last good version, or exclude it if it is no state.',
  );
}

function whyUnknown(document: Record<string, unknown>, uri: string): DriftwallError {
  const Failure = claimsToBeState(document, uri) ? DriftwallError : NotAState;
  if ('format_version' in document) {
    return new Failure('This is the output of "terraform show -json", not a state. Use "terraform state pull".');
  }
  const { version } = document;
  if (typeof version !== 'number') return new Failure('This is not a Terraform state: it has no version. Exclude it.');
  const cure = version < 3 ? 'Refresh it with Terraform 0.7 or later' : 'Look for a newer driftwall';
  return new Failure(`The state has format version ${version}, and driftwall reads 3 and 4. ${cure}.`);
}
