import { X509Certificate } from 'node:crypto';
import { generate } from 'selfsigned';

/** A fresh self-signed certificate for one DNS name or, by default, for 127.0.0.1. */
export async function certificateFor(name = undefined) {
  const altNames = [name ? { type: 2, value: name } : { type: 7, ip: '127.0.0.1' }];
  const { cert, private: key } = await generate([{ name: 'commonName', value: name ?? 'loopback' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames }],
  });
  return { cert, key, fingerprint: new X509Certificate(cert).fingerprint256 };
}
