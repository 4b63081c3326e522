import { gunzipSync, gzipSync } from 'node:zlib';

/** JSON, zipped. Reports and plans shrink to about a twentieth. */
export function pack(value: unknown): Buffer {
  return gzipSync(JSON.stringify(value));
}

export function unpack(bytes: Uint8Array, mostBytes?: number): unknown {
  return JSON.parse(gunzipSync(bytes, { maxOutputLength: mostBytes }).toString());
}
