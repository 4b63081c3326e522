import { unique } from '../../../collections.ts';
import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { canonical } from '../../../json.ts';
import { isProject, isVpc, LOCAL, spaceOf } from '../paths.ts';
import type { Condition, Criteria } from '../types/criteria.ts';
import { segment } from '../types/segment.ts';
import { segmentPort } from '../types/segment-port.ts';
import { space } from '../types/settings.ts';
import { type Vm, virtualMachine } from '../types/virtual-machine.ts';
import { isDecidable, meeting } from './conditions.ts';
import { isMalicious } from './malicious.ts';
import { addPorts, addSegments, addSubnets, type Members, portsOn } from './ports.ts';

/** Works out the members of the group at `path` from normal forms alone. */
export function membersOf(criteria: Criteria, path: string, estate: Estate): Members {
  const members: Members = {
    vms: criteria.external_ids.flatMap((id) => estate.get(virtualMachine, id) ?? []),
    partly: [],
    addresses: [...criteria.ip_addresses],
    groups: criteria.member_paths.filter(isGroup),
    unknown: unknownTermsOf(criteria, path, estate),
  };
  for (const member of criteria.member_paths.filter((each) => !isGroup(each) && isKnownPath(each, estate))) {
    const network = estate.get(segment, member);
    if (network) addSegments([network], members, estate);
    else if (isVpc(member) && !estate.get(segmentPort, member)) addSubnets(member, members, estate);
    else addPorts([estate.get(segmentPort, member) ?? []].flat(), members, estate);
  }
  const own = spaceOf(path);
  for (const clause of criteria.condition.filter((each) => isKnownClause(each, own, estate))) {
    addClause(clause, own, members, estate);
  }
  return { ...members, vms: unique(members.vms) };
}

export function unknownTermsOf({ condition, member_paths }: Criteria, path: string, estate: Estate): string[] {
  return [
    ...condition
      .filter((clause) => !isMalicious(clause) && !isKnownClause(clause, spaceOf(path), estate))
      .map(canonical),
    ...member_paths.filter((member) => !isGroup(member) && !isKnownPath(member, estate)),
  ];
}

/** The VMs that these unknown terms could let in. Nothing if they could let in other addresses too. */
export function atMostMeeting(
  { condition }: Criteria,
  terms: readonly string[],
  estate: Estate,
): readonly LiveObject[] | undefined {
  if (terms.length === 0) return [];
  const isOnVms = ({ member_type }: Condition): boolean => member_type === 'VirtualMachine';
  const clauses = condition.filter((clause) => clause.some(isOnVms) && terms.includes(canonical(clause)));
  if (clauses.length < terms.length) return undefined;
  return clauses.flatMap((clause): readonly LiveObject[] => {
    const decidable = clause.map(({ exclude: _, ...rest }) => rest).filter(isDecidable);
    return meeting('VirtualMachine', decidable, estate) ?? estate.all(virtualMachine);
  });
}

function isGroup(path: string): boolean {
  return /\/groups\/[^/]+$/.test(path);
}

function isKnownPath(path: string, estate: Estate): boolean {
  if (isVpc(path)) return estate.get(space, spaceOf(path))?.form.vms_listed === true;
  return (
    /\/segments\/[^/]+(?:\/ports\/[^/]+)?$/.test(path) && estate.get(space, spaceOf(path))?.form.ports_listed === true
  );
}

function isKnownClause(clause: readonly Condition[], own: string, estate: Estate): boolean {
  if (!clause.every(isDecidable)) return false;
  if (clause.some(({ member_type }) => member_type !== 'VirtualMachine')) {
    // Outside a project, a condition on segments or ports reaches into every space.
    const reached = estate.all(space).filter(({ key }) => key === own || !isProject(own));
    if (!reached.every(({ key, form }) => form.ports_listed || (key !== LOCAL && !hasSegments(key, estate))))
      return false;
  }
  return !isProject(own) || estate.get(space, own)?.form.vms_listed === true;
}

const segmentsBySpace = indexOn(segment, ({ key }) => [spaceOf(key)]);

function hasSegments(path: string, estate: Estate): boolean {
  return estate.find(segmentsBySpace, path).length > 0;
}

function addClause(clause: readonly Condition[], own: string, members: Members, estate: Estate): void {
  const isOwn = (path: string): boolean => !isProject(own) || spaceOf(path) === own;
  const vms = (meeting('VirtualMachine', clause, estate) as Vm[] | undefined)?.filter(({ form }) =>
    isOwn(isVpc(own) ? form.vpc : form.project),
  );
  const segments = meeting('Segment', clause, estate)?.filter(({ key }) => isOwn(key));
  const ports = meeting('SegmentPort', clause, estate)?.filter(({ key }) => isOwn(key));
  if (!segments && !ports) {
    members.vms = members.vms.concat(vms ?? []);
  } else if (segments && !ports && !vms) {
    addSegments(segments, members, estate);
  } else {
    const on = segments && new Set(segments.map(({ key }) => key));
    const chosen = ports?.filter(({ parent }) => on?.has(parent?.key ?? '') ?? true) ?? portsOn(segments ?? [], estate);
    addPorts(chosen, members, estate, vms && new Set(vms));
  }
}
