import { kindOfResource } from '../config/kinds.ts';
import type { Config, Target } from '../config/schema.ts';
import type { RunContext } from '../contract/run.ts';
import { DriftwallError } from '../errors.ts';
import { problemText } from '../findings/phrases.ts';
import type { FirewallModel } from '../firewall/model.ts';
import { storedFirewall } from '../history/stored-firewall.ts';
import { openTimeline } from '../history/timeline.ts';
import { STAND_IN, withAskedAddress } from '../judge/hidden-paths.ts';
import { translateFirewall } from '../judge/reading.ts';
import { Secrets } from '../judge/secrets.ts';
import { secretsIn } from '../judge/sensitive.ts';
import { loadPlatform } from '../platforms/index.ts';
import { readStates } from '../state/read-states.ts';
import type { OpenStore } from '../storage/open.ts';
import { readTarget } from './read-target.ts';

/** A firewall for `reach`. */
export interface FirewallToAsk {
  model: FirewallModel;
  /** To be masked in the answer. */
  secrets: Secrets;
  warnings: string[];
  /** The id of the run that stored it. */
  run?: string;
}

/** The states are read too: they say which values are sensitive and, on some platforms, where the firewalls are. */
export async function liveFirewall(context: Omit<RunContext, 'request'>, target: Target): Promise<FirewallToAsk> {
  const { config, environment } = context;
  const { firewall, title } = await loadPlatform(target.kind);
  if (!firewall) throw new DriftwallError(`${target.name} is a ${title} target, which has no ordered firewall to ask.`);
  const keep = (type: string): boolean => kindOfResource(type) === target.kind;
  const read = await readStates(target.states, { folder: config.folder, environment, keep, readsLocked: true });
  const states = [...read.states, ...read.locked];
  const unread = read.problems
    .filter((problem) => !read.unmatched.includes(problem) && !states.some(({ uri }) => uri === problem.state))
    .map(problemText);
  if (firewall.isFoundThroughState && unread.length > 0) {
    throw new DriftwallError(
      [`The states say where the firewalls of ${title} are, and one could not be read.`, ...unread].join('\n'),
    );
  }
  const instances = states
    .flatMap((state) => state.instances)
    .filter(({ provider }) => provider === (target.provider ?? provider));
  const live = await readTarget(context, target, instances);
  const translated = translateFirewall(live);
  const secrets = secretsIn(states);
  const failures = live.snapshot.unread
    .filter(({ isIncidental }) => !isIncidental)
    .map(({ message }) => secrets.mask(message));
  if (!translated?.isWhole) throw new DriftwallError(failures.join('\n'));
  const unmasked = unread.map((problem) => `Values that this state marks sensitive are not masked. ${problem}`);
  return {
    model: translated.translation.model,
    secrets,
    warnings: [...failures, ...read.unmatched.map(problemText), ...unmasked],
  };
}

/** `when` is a run's id, `latest`, or a date or time. */
export async function pastFirewall(
  config: Config,
  openStore: OpenStore,
  target: string,
  when: string,
  destinations: readonly string[] = [],
): Promise<FirewallToAsk> {
  const timeline = await openTimeline(config, openStore);
  const found = await timeline.find(when, ({ id }) => storedFirewall(timeline.store, id, target));
  if (!found) {
    throw new DriftwallError(
      `There is no firewall of ${target} for run ${when} at ${timeline.store.locate('')}. Firewalls are kept for ${config.keepDays} days, and only when they were read whole.`,
    );
  }
  const [[{ id, at }, model], [wanted]] = [found, timeline.upTo(when)];
  const warnings =
    wanted?.id === id ? [] : [`Run ${wanted?.id} stored no firewall of ${target}. This is that of ${at}.`];
  // Nothing else in a stored firewall is secret, and the stand-in for a masked address would pass for a real one.
  return {
    model: withAskedAddress(model, destinations, config.internal),
    secrets: new Secrets(STAND_IN),
    warnings,
    run: id,
  };
}
