import type { Environment } from '../config/credentials.ts';
import type { PlatformKind } from '../config/kinds.ts';
import { urlFault } from '../config/values.ts';
import { DriftwallError, describeError } from '../errors.ts';
import { fetchCertificate } from './certificate.ts';
import type { Draft } from './drafts.ts';

/** The variable from which each Terraform provider takes its manager's address. */
const HOST_VARIABLES: Record<PlatformKind, string> = {
  'nsx-t': 'NSXT_MANAGER_HOST',
  'nsx-v': 'NSXSERVER',
  vsphere: 'VSPHERE_SERVER',
  vcd: 'VCD_URL',
  vra: 'VRA_URL',
  kubernetes: 'KUBE_HOST',
};

export interface Dialogue {
  say(line: string): void;
  /** Absent when there is no terminal. */
  ask?(question: string): Promise<string>;
}

/** Takes a bare host name too, as the providers do. */
export function parseManagerUrl(text: string): string {
  const url = (text.includes('://') ? text : `https://${text}`).replace(/\/+$/, '');
  const fault = urlFault(url);
  if (fault) throw new DriftwallError(`That is no manager's URL: ${fault}.`);
  return url;
}

export function parseFingerprint(text: string): string {
  const digits = text.replace(/^sha-?256(?:\s*fingerprint)?\s*[:=]|[\s:]/gi, '').toUpperCase();
  if (/^[\dA-F]{64}$/.test(digits)) return digits.replace(/..\B/g, '$&:');
  throw new DriftwallError('That is no SHA-256 fingerprint: expected 64 hexadecimal digits, with or without colons.');
}

/** Never from state: whoever can write a state must not choose where credentials go. */
export async function findUrl(
  { name, kind, provider }: Draft,
  environment: Environment,
  { say, ask }: Dialogue,
): Promise<string | undefined> {
  // An alias has a provider block of its own, which names another host.
  const usual = provider?.includes('.') ? undefined : environment[HOST_VARIABLES[kind]];
  if (usual) say(`${name}: taking the URL from ${HOST_VARIABLES[kind]}.`);
  const next = async (): Promise<string | undefined> =>
    (await ask?.(`${name}: URL (Enter to fill it in later): `))?.trim();
  for (let answer = usual || (await next()); answer; answer = await next()) {
    try {
      return parseManagerUrl(answer);
    } catch (error) {
      say(describeError(error));
    }
  }
  return undefined;
}

/** Shows the manager's certificate. Its fingerprint is confirmed only by a person: at the prompt, or with a flag. */
export async function vetCertificate(
  { name, url, fingerprint: given }: Draft,
  { say, ask }: Dialogue,
): Promise<Draft['fingerprint']> {
  if (!url || new URL(url).protocol !== 'https:') return undefined;
  const certificate = await fetchCertificate(new URL(url)).catch((error) => say(`${name}: ${describeError(error)}`));
  if (!certificate) return given;

  const { fingerprint, subject, issuer, expires, isTrusted } = certificate;
  say(`${name}: ${url} shows a certificate for ${subject}, issued by ${issuer}, valid until ${expires}.`);
  say(`  SHA-256 fingerprint: ${fingerprint}`);
  if (given && given.value !== fingerprint) {
    throw new DriftwallError(
      `That is not the fingerprint given for ${name}. Check the URL and the fingerprint. Nothing was written.`,
    );
  }
  if (given) return given;
  if (isTrusted) {
    say('  An authority that this machine trusts signed it, so it needs no pin.');
    return undefined;
  }
  say('  This machine does not trust it. Compare the fingerprint with the one that the manager itself displays.');
  return {
    value: fingerprint,
    isConfirmed: /^y(?:es)?$/i.test((await ask?.('  Are they the same? [y/N] '))?.trim() ?? ''),
  };
}
