import { groupBy, unique } from '../../../collections.ts';
import type { ReadContext } from '../../../contract/platform.ts';
import { describeError } from '../../../errors.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject, ObjectRef } from '../../../estate/form.ts';
import { canonical } from '../../../json.ts';
import { compareText, listSome, plural } from '../../../text.ts';
import type { NsxClient } from '../client.ts';
import { withNested } from '../firewall/endpoints.ts';
import { membersOf, unknownTermsOf } from '../firewall/membership.ts';
import { type GroupForm, group } from '../types/group.ts';
import { correctedMembers } from '../types/members.ts';
import { firewallRule } from '../types/rule.ts';
import { virtualMachine } from '../types/virtual-machine.ts';
import { inUse, listVms } from './members.ts';
import { dropRefutedStrays } from './refuted-strays.ts';

type Group = LiveObject<GroupForm>;

/** How a group's VMs, by the manager's account, differ from those that were worked out. */
type Correction = { added: string[]; removed: string[] };

const SAMPLE_SIZE = 12;
const MOST_BEHIND_FINDINGS = 8;
/** After a disagreement. Groups beyond this many stay uncertain. */
const MOST_FOLLOW_UPS = 1000;

const DAY_MS = 86_400_000;

/**
 * Members are worked out from a reading of NSX's manuals, so each run asks the manager about a few groups. Where it
 * disagrees, every group in use with the same kind of condition holds what the manager says, or is uncertain.
 */
export async function checkMembers(client: NsxClient, estate: Estate, context: ReadContext): Promise<void> {
  const { snapshot } = context;
  const groups = estate.all(group).filter(({ form }) => form.criteria.condition.length > 0);
  if (groups.length === 0) return;
  const [behind, used] = [groupsBehind(context.objectsBehindFindings(), estate), inUse(groups, estate)];
  const corrections = new Map<Group, Correction | undefined>();
  const failures: string[] = [];
  const ask = async (asked: Group): Promise<void> => {
    const vms = await listVms(client, asked.key).catch((error) => void failures.push(describeError(error)));
    corrections.set(asked, vms && correctionOf(asked, vms, estate));
  };
  const sample = sampleOf(behind, used, estate, context.now);
  await Promise.all(sample.map(ask));

  const refuted = sample.filter((asked) => Object.values(corrections.get(asked) ?? {}).some((ids) => ids.length > 0));
  const kinds = new Set(refuted.flatMap(kindsOf));
  const doubted =
    kinds.size > 0
      ? unique([...refuted, ...behind, ...used]).filter((each) => kindsOf(each).some((kind) => kinds.has(kind)))
      : [];
  await Promise.all(
    doubted
      .filter((each) => !corrections.has(each))
      .slice(0, MOST_FOLLOW_UPS)
      .map(ask),
  );
  if (failures.length > 0) {
    snapshot.warnings.push(
      `Could not confirm the members of ${plural(failures.length, 'group')}: ${failures.sort()[0]}`,
    );
  }
  if (doubted.length === 0) return;

  for (const each of doubted) {
    const correction = corrections.get(each);
    const raw = { terms: each.form.criteria.condition.map(canonical), is_unconfirmed: !correction, ...correction };
    snapshot.add(correctedMembers, raw, { key: each.key, name: each.name });
    dropRefutedStrays(each.key, correction?.removed ?? [], estate, snapshot);
  }
  const unconfirmed = doubted.filter((each) => !corrections.get(each)).length;
  snapshot.warnings.push(
    [
      `The manager lists other members of ${listSome(refuted.map(({ name }) => `group ${name}`).sort(compareText))} than driftwall worked out.`,
      `For this run, groups with such a condition (${[...kinds].sort().join(', ')}) hold what the manager says.`,
      ...(unconfirmed > 0 ? [`It did not say for ${plural(unconfirmed, 'group')}, whose traffic is uncertain.`] : []),
    ].join(' '),
  );
}

function kindsOf({ form }: Group): string[] {
  return form.criteria.condition.flat().map(({ member_type, key, operator }) => `${member_type} ${key} ${operator}`);
}

function groupsBehind(objects: readonly ObjectRef[], estate: Estate): Group[] {
  const paths = objects.flatMap(({ type, key }) => {
    const rule = type === firewallRule.name ? estate.get(firewallRule, key)?.form : undefined;
    return rule ? [...rule.source_groups, ...rule.destination_groups, ...rule.scope] : key;
  });
  return [...withNested(paths, estate)].flatMap((path) => estate.get(group, path) ?? []);
}

/** First the groups behind the worst findings, then one for each kind of condition, then others. Each day moves on. */
function sampleOf(behind: readonly Group[], used: readonly Group[], estate: Estate, now: Date): Group[] {
  const sample = new Set<Group>();
  const take = (groups: readonly Group[], upTo: number): void => {
    for (const each of groups)
      if (sample.size < Math.min(upTo, SAMPLE_SIZE) && isComparable(each, estate)) sample.add(each);
  };
  const start = (Math.floor(now.getTime() / DAY_MS) * SAMPLE_SIZE) % used.length;
  const today = [...used.slice(start), ...used.slice(0, start)];
  take(behind, MOST_BEHIND_FINDINGS);
  for (const alike of groupBy(today, (each) => unique(kindsOf(each)).join()).values()) take(alike, sample.size + 1);
  take(today, SAMPLE_SIZE);
  return [...sample];
}

/** A group whose own conditions, all of them worked out, are what decides its VMs. */
function isComparable({ key, form: { criteria, extended_criteria } }: Group, estate: Estate): boolean {
  return (
    criteria.condition.length > 0 &&
    criteria.member_paths.length + extended_criteria.length === 0 &&
    unknownTermsOf(criteria, key, estate).length === 0
  );
}

/** Nothing where the list proves nothing: NSX promises it only for conditions on VMs, and logins change an identity group. */
function correctionOf({ key, form }: Group, reported: readonly string[], estate: Estate): Correction | undefined {
  const isOfVms = form.criteria.condition.flat().every(({ member_type }) => member_type === 'VirtualMachine');
  if (form.extended_criteria.length > 0 || (reported.length === 0 && !isOfVms)) return undefined;
  const { vms, partly } = membersOf(form.criteria, key, estate);
  const [listed, expected] = [new Set(reported), new Set([...vms, ...partly].map((vm) => vm.key))];
  return {
    added: reported.filter((id) => !expected.has(id) && estate.get(virtualMachine, id)),
    removed: vms.map((vm) => vm.key).filter((id) => !listed.has(id)),
  };
}
