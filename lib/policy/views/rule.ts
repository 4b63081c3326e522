import { cached } from '../../collections.ts';
import { describeRules } from '../../firewall/describe.ts';
import type { Bounds, Ranges } from '../../firewall/ranges.ts';
import { type End, parseEnd, resolveEnd } from '../../firewall/selectors.ts';
import { RULE_FIELDS, RULE_METHODS, type RuleInScene } from './rule-fields.ts';
import { NOT_YET, type Scene, type Subject, type View } from './view.ts';

const subjectsByScene = new WeakMap<Scene, Subject[]>();

/** The platforms' names for the fields of a rule, each beside the members of this view that rest on them. */
const SOURCES_OF_MEMBERS: readonly [field: RegExp, member: RegExp][] = [
  [/^source(?!_port)|securitygroupids|^ip_/, /source|from_outside/i],
  [/^destination(?!_port)|securitygroupids|^ip_/, /destination|to_outside/i],
  [/service|port|^protocol/, /service/i],
  [/^scope/, /applied_to|firewall/],
  [/profile/, /conditions/],
  [/^(?:action|policy)$/, /action/],
  [/abled$/, /enabled/],
  [/^logg(?:ed|ing)$/, /logged/],
  [/name$/, /^name/],
  [/^comment/, /description/],
  [/^tag$/, /^tags$/],
];

function restsOn(member: string, field: string): boolean {
  return member.startsWith(field) || SOURCES_OF_MEMBERS.some((pair) => pair[0].test(field) && pair[1].test(member));
}

function subjectOf(seen: RuleInScene): Subject {
  const { name, origin, role, id } = seen.rule;
  const unknown = (origin && seen.scene.estate.at(origin)?.unknown) ?? [];
  return {
    name: seen.policy && seen.policy !== name ? `${name} in ${seen.policy}` : name,
    // One platform rule on several gateways is one fault.
    about: { subject: origin, key: origin ? role : id },
    read(member, argument) {
      if (unknown.length > 0 && unknown.some((field) => restsOn(member, field))) return NOT_YET;
      return argument === undefined
        ? RULE_FIELDS.get(member)?.read(seen)
        : RULE_METHODS.get(member)?.ask(seen, argument);
    },
  };
}

function subjectsIn(scene: Scene): Subject[] {
  const { firewall: engine } = scene;
  if (!engine) return [];
  const gateways = new Set(engine.partsOf('firewall').flatMap(({ kind, id }) => (kind === 'gateway' ? id : [])));
  const ends = new Map<string, Bounds<Ranges>>();
  const resolve = (end: string): Bounds<Ranges> => cached(ends, end, () => resolveEnd(engine, parseEnd(end) as End));
  return describeRules(engine.model).map((described) =>
    subjectOf({ ...described, scene, engine, resolve, isOnGateway: gateways.has(described.rule.firewall) }),
  );
}

/** The rules of every platform's firewall, in one vocabulary. */
export const RULE_VIEW: View = {
  name: 'firewall-rule',
  noun: 'rule',
  variables: ['rule', 'object', 'firewall_rule'],
  fields: RULE_FIELDS,
  methods: RULE_METHODS,
  subjects(scene) {
    const subjects = subjectsByScene.get(scene) ?? subjectsIn(scene);
    subjectsByScene.set(scene, subjects);
    return subjects;
  },
};
