import * as z from 'zod';
import type { ReadContext } from '../../../contract/platform.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { asList, pick, recordsAt, stringsIn } from '../../../json.ts';
import type { NsxClient } from '../client.ts';
import { DISTRIBUTED_FIREWALL } from '../types/settings.ts';
import { unmodelledObject } from '../types/unmodelled.ts';
import { readOrDoubt } from './doubt.ts';
import { lastWriterOf } from './identity.ts';
import type { Node, Nodes } from './nodes.ts';

const SECTIONS = '/api/v1/firewall/sections';

const excludeListSchema = z
  .looseObject({ members: z.array(z.looseObject({})).optional() })
  .refine(({ members, resource_type }) => members ?? resource_type);

interface Found {
  id: string;
  name: string;
  firewall: string;
  raw?: Attributes;
}

/**
 * Notices the firewall sections and exclusions that were made through the Manager API. NSX also shows its policies'
 * own there, and those are passed over.
 */
export async function readManagerApi(
  client: NsxClient,
  nodes: Nodes,
  { snapshot, instances }: ReadContext,
): Promise<void> {
  let twins: Map<string, Node> | undefined;
  const twinOf = (id: unknown): Node | undefined => {
    twins ??= new Map(
      nodes.all.flatMap((node) => stringsIn([node.raw.unique_id, node.raw.realization_id]).map((each) => [each, node])),
    );
    return twins.get(String(id));
  };
  const read = async (what: string, reading: () => Promise<Found[]>): Promise<Found[]> =>
    (await readOrDoubt(snapshot, `the Manager API's ${what}`, [], reading)) ?? [];
  const sections = (layer: number): Promise<Found[]> =>
    read(`layer ${layer} sections`, async () => {
      const listed = (await client.listIfOffered(SECTIONS, layer === 2 ? { type: 'LAYER2' } : {})) ?? [];
      return listed.filter((raw) => isMadeThere(raw) && !twinOf(raw.id)).map((raw) => sectionOf(raw, twinOf));
    });
  const exclusions = read('exclusions', async () => {
    const list = await client.ifOffered(client.get({ path: '/api/v1/firewall/excludelist' }, excludeListSchema));
    return (list?.members ?? [])
      .filter((member) => !isSystemMember(member) && !twinOf(member.target_id))
      .map(exclusionOf);
  });

  const named = instances
    .filter(({ mode, type }) => mode === 'managed' && type === 'nsxt_firewall_section')
    .map(({ attributes }) => sectionOf(attributes, twinOf));
  const found = [...named, ...(await Promise.all([sections(3), sections(2), exclusions])).flat()];
  for (const { id, name, firewall, raw = {} } of new Map(found.map((each) => [each.id, each])).values()) {
    snapshot.add(unmodelledObject, { firewall }, { key: id, name, changedBy: lastWriterOf(raw) });
  }
}

/** Whether someone put rules in this section directly. `Default` is the category of sections that have none. */
function isMadeThere(section: Attributes): boolean {
  const { category, is_default, autoplumbed, rule_count, _system_owned, _create_user } = section;
  const isOfPolicy =
    _create_user === 'nsx_policy' ||
    asList(pick(section, 'tags.*.scope')).includes('policyPath') ||
    (Boolean(category) && category !== 'Default');
  return !isOfPolicy && !is_default && !autoplumbed && !_system_owned && rule_count !== 0;
}

function sectionOf(raw: Attributes, twinOf: (id: unknown) => Node | undefined): Found {
  const [target] = recordsAt(raw, raw.applied_tos ? 'applied_tos' : 'applied_to');
  const isOnRouter = raw.enforced_on === 'LOGICALROUTER' || target?.target_type === 'LogicalRouter';
  const firewall = isOnRouter ? (twinOf(target?.target_id)?.path ?? '') : DISTRIBUTED_FIREWALL;
  return { id: String(raw.id), name: `Manager API section ${raw.display_name || raw.id}`, firewall, raw };
}

function isSystemMember({ target_display_name, is_valid }: Attributes): boolean {
  return is_valid === false || String(target_display_name).endsWith('_NSGroup');
}

function exclusionOf({ target_id, target_display_name }: Attributes): Found {
  const name = `Manager API exclusion ${target_display_name || target_id}`;
  return { id: `excluded ${target_id}`, name, firewall: DISTRIBUTED_FIREWALL };
}
