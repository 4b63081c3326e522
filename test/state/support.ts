import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readStates } from '../../lib/state/read-states.ts';
import { folderWith } from '../support/check.ts';

export const fixture = (name) => readFileSync(join(import.meta.dirname, 'fixtures', name), 'utf8');

export const LOCK = {
  ID: '0f9a3576-76c8',
  Operation: 'OperationTypeApply',
  Who: 'ci@host',
  Created: '2026-12-31T21:14:22.320575267Z',
};

export const LOCKED =
  'The state is locked by ci@host (apply) since 2026-12-31T21:14:22Z. Run again when that run ends; if it died, run "terraform force-unlock 0f9a3576-76c8".';

export function resource(
  type,
  { alias = '', mode = 'managed', name = 'this', attributes = { id: '1' }, instances = [{ attributes }] } = {},
) {
  const provider = `provider["registry.terraform.io/vendor/${type.split('_')[0]}"]${alias && `.${alias}`}`;
  return { mode, type, name, provider, instances };
}

export function stateOf(resources = [resource('nsxt_policy_group')], serial = 1) {
  return { version: 4, terraform_version: '1.15.5', serial, lineage: 'test', resources };
}

export function read(sources, options = {}) {
  const whole = [sources].flat().map((source) => (typeof source === 'string' ? { uri: source } : source));
  return readStates(whole, { folder: '/', environment: {}, keep: () => true, ...options });
}

/** Reads `content` as a local state that a source names in full. */
export async function readOne(content, { source = {}, ...options } = {}) {
  const folder = await folderWith({ 'main.tfstate': content });
  const { states, problems } = await read({ uri: 'main.tfstate', ...source }, { folder, ...options });
  return { instances: states[0]?.instances, message: problems[0]?.message };
}

export const urisOf = ({ states }) => states.map(({ uri }) => uri);
