import * as z from 'zod';
import { cached } from '../../collections.ts';
import type { Attributes } from '../../estate/object-type.ts';
import type { Identity, Snapshot } from '../../estate/snapshot.ts';
import { digestOf } from '../../findings/identity.ts';
import { hasStatus, ifThere } from '../../http/failure.ts';
import { jsonOf } from '../../http/replies.ts';
import type { Sender } from '../../http/types.ts';
import { pick, recordsAt } from '../../json.ts';
import { listSome } from '../../text.ts';
import { list } from './list.ts';
import { isLastWrittenByTerraform, metadataSchema, writersOf } from './origin.ts';
import { PLUGIN_KINDS, type PluginKind } from './plugin-kinds.ts';
import { namespace } from './types/namespace.ts';
import { pluginPolicy } from './types/plugin-policy.ts';

interface Listed {
  raw: Attributes;
  identity: Identity;
}

const SCOPE = { types: [pluginPolicy] };

/** Notices the policies that network plug-ins enforce, whether or not a state names them. */
export async function readPluginPolicies(api: Sender, snapshot: Snapshot): Promise<void> {
  const pathOf = await snapshot.attempt("the cluster's API groups", SCOPE, () => discover(api));
  const lists = await Promise.all(
    PLUGIN_KINDS.map((kind) =>
      snapshot.attempt(`the ${kind.title} objects`, SCOPE, async () => pathOf && listOf(kind, await pathOf(kind), api)),
    ),
  );
  const policies = lists.flatMap((items) => (Array.isArray(items) ? items : []));
  for (const { raw, identity } of policies) snapshot.add(pluginPolicy, raw, identity);
  if (policies.length > 0) {
    snapshot.notModelled(`network plug-ins' own policies (${listSome(policies.map(({ identity }) => identity.key))})`);
  }

  const unlisted = PLUGIN_KINDS.filter((_, index) => !Array.isArray(lists[index]));
  for (const { title } of unlisted)
    snapshot.add(pluginPolicy, { unlisted: true }, { key: `any ${title}`, name: title });
  const forbidden = PLUGIN_KINDS.filter((_, index) => lists[index] === 'forbidden').map(({ title }) => title);
  if (forbidden.length > 0) {
    snapshot.couldNotRead(
      { ...SCOPE, isIncidental: true },
      `The account may not list ${listSome(forbidden)} objects, so verdicts that they could change are not certain. Apply examples/kubernetes-rbac.yaml again.`,
    );
  }
}

const groupsSchema = z.object({
  groups: z.array(z.object({ name: z.string(), versions: z.array(z.object({ groupVersion: z.string() })) })),
});
const resourcesSchema = z.object({ resources: z.array(z.object({ name: z.string() })) });

/**
 * Gives the path of each kind's list, if the cluster has the kind. The list itself cannot tell: a role without the
 * right gets 403 whether or not the kind exists. Any user may ask which kinds there are, unless that was taken away.
 */
async function discover(api: Sender): Promise<(kind: PluginKind) => Promise<string | undefined> | string> {
  const reply = await ifThere(api.send({ path: '/apis' }), [403, 404]);
  if (!reply) return ({ groups, version, plural }) => `/apis/${groups[0]}/${version}/${plural}`;
  const served = new Map(jsonOf(reply, groupsSchema).groups.map(({ name, versions }) => [name, versions]));
  const resources = new Map<string, Promise<z.output<typeof resourcesSchema>>>();
  return async ({ groups, plural }) => {
    for (const { groupVersion } of groups.flatMap((group) => served.get(group) ?? [])) {
      const path = `/apis/${groupVersion}`;
      const found = await cached(resources, path, async () => jsonOf(await api.send({ path }), resourcesSchema));
      if (found.resources.some(({ name }) => name === plural)) return `${path}/${plural}`;
    }
    return undefined;
  };
}

async function listOf(kind: PluginKind, path: string | undefined, api: Sender): Promise<Listed[] | 'forbidden'> {
  const item = z
    .object({ metadata: metadataSchema, spec: z.unknown().optional(), specs: z.unknown().optional() })
    .transform(({ metadata, ...rules }): Listed => {
      const { name, namespace: within } = metadata;
      const automated = isLastWrittenByTerraform(metadata) || Boolean(pick(metadata, 'ownerReferences.0'));
      const parent = within ? { type: namespace.name, key: within } : undefined;
      return {
        raw: { rules: digestOf(rules), allows: allowsAny(rules), automated },
        identity: { key: `${kind.title} ${within ? `${within}/` : ''}${name}`, name, parent, ...writersOf(metadata) },
      };
    });
  try {
    return (path && (await ifThere(list(api, { path, name: kind.name, item })))) || [];
  } catch (error) {
    if (hasStatus(error, 403)) return 'forbidden';
    throw error;
  }
}

/** Each of these kinds keeps its rules in such lists. A rule without an action allows, unless it is Cilium's `{}`. */
function allowsAny(policy: Attributes): boolean {
  return [...recordsAt(policy, 'spec'), ...recordsAt(policy, 'specs')]
    .flatMap((spec) => ['ingress', 'egress', 'rules'].flatMap((name) => recordsAt(spec, name)))
    .some((rule) => Object.keys(rule).length > 0 && !/^(?:deny|drop|reject|log)$/i.test(`${rule.action ?? rule.type}`));
}
