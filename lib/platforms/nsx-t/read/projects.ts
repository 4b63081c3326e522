import { groupBy, unique } from '../../../collections.ts';
import type { ReadContext } from '../../../contract/platform.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { ifThere } from '../../../http/failure.ts';
import { asList, isRecord, pick } from '../../../json.ts';
import { NOT_OFFERED, type NsxClient } from '../client.ts';
import { KINDS, MAIN_KINDS, VPC, VPC_KINDS } from '../kinds.ts';
import { idOf, isProject, isVpc, PROJECTS, policyUrl, projectOf, spaceOf } from '../paths.ts';
import { typesOf } from '../types/index.ts';
import { ListReader } from './lists.ts';
import { readSpace, type Space } from './spaces.ts';

/** The spaces of the projects and VPCs that the manager lists, and of any that state names and the lists hide. */
export async function readProjects(client: NsxClient, context: ReadContext): Promise<Space[]> {
  const spaces = unique(context.instances.map(({ attributes }) => spaceOf(String(attributes.path)))).filter(isProject);
  const named = groupBy(spaces, projectOf);
  const projects = await listSpaces(PROJECTS, [...named.keys()], client, context);
  // The project named "default" is the manager's own space under another path.
  if (!named.has(`${PROJECTS}/default`)) projects.delete(`${PROJECTS}/default`);
  const read = [...projects].map(async ([path, project]) => {
    const own = await readProject(path, project, client, context);
    if (context.snapshot.unread.some(({ under }) => under === path)) return own;
    return [...own, ...(await readVpcs(path, project, named.get(path)?.filter(isVpc) ?? [], client, context))];
  });
  return (await Promise.all(read)).flat();
}

async function listSpaces(
  list: string,
  named: readonly string[],
  client: NsxClient,
  { snapshot }: ReadContext,
): Promise<Map<string, Attributes>> {
  const what = list === PROJECTS ? 'the projects' : list;
  const listed = await snapshot.attempt(what, { types: typesOf(KINDS), under: list }, () =>
    ifThere(client.list(policyUrl(list)), NOT_OFFERED),
  );
  return new Map([
    ...named.map((path): [string, Attributes] => [path, {}]),
    ...(listed ?? []).filter(isRecord).map((raw): [string, Attributes] => [`${list}/${raw.id}`, raw]),
  ]);
}

async function readProject(at: string, project: Attributes, client: NsxClient, context: ReadContext): Promise<Space[]> {
  const path = `${at}/infra`;
  const nodes = await readSpace(path, client, context);
  if (nodes.length === 0) return [];
  const vms = await context.snapshot.attempt(`the VMs of ${path}`, { types: [] }, () =>
    ifThere(client.listRealized(policyUrl(`${path}/realized-state/virtual-machines`)), NOT_OFFERED),
  );
  const facts = { default_rules_active: project.activate_default_dfw_rules };
  return [{ path, name: `project ${idOf(at)}`, nodes, vms: vms?.map((vm) => String(pick(vm, 'external_id'))), facts }];
}

/** A VPC has no tree of its own, so it is read list by list. */
async function readVpcs(
  at: string,
  project: Attributes,
  named: readonly string[],
  client: NsxClient,
  context: ReadContext,
): Promise<Space[]> {
  const { snapshot } = context;
  const vpcs = await listSpaces(`${at}/vpcs`, named, client, context);
  if (vpcs.size === 0) return [];
  const profiles = await snapshot.attempt(`the VPC security profiles of ${at}`, { types: [] }, () =>
    client.listIfOffered(policyUrl(`${at}/vpc-security-profiles`)),
  );
  const profile = profiles?.find(({ is_default }) => is_default) ?? profiles?.[0];
  const facts = { gateway_firewall: pick(profile, 'north_south_firewall.enabled'), uplink: asList(project.tier_0s)[0] };
  return Promise.all(
    [...vpcs].map(async ([path, { display_name }]) => ({
      path,
      name: `VPC ${display_name || idOf(path)}`,
      nodes: await new ListReader(client, snapshot, path, [...MAIN_KINDS, ...VPC_KINDS]).readBelow(VPC, path),
      facts,
    })),
  );
}
