import { Command } from 'commander';
import type { Config } from '../config/schema.ts';
import { DriftwallError } from '../errors.ts';
import type { Selection } from '../firewall/question.ts';
import { listSome, printable } from '../text.ts';
import { choiceOption, configOption, configWithReports, reportsOption } from './options.ts';

interface ReachOptions {
  config: string;
  target?: string;
  from?: string[];
  to?: string[];
  service?: string[];
  list?: boolean;
  run?: string;
  reports?: string;
  format: 'text' | 'json';
}

async function selectionOf(options: ReachOptions): Promise<Selection> {
  const { END_FORMS, parseEnd, parseService, SERVICE_FORMS } = await import('../firewall/selectors.ts');
  const parsed = <T>(
    option: 'from' | 'to' | 'service',
    parse: (text: string) => T | undefined,
    forms: string,
  ): T[] | undefined => {
    if (!options[option] && !options.list)
      throw new DriftwallError(`Give --${option}, or --list for every way that is allowed.`);
    return options[option]?.map((text) => {
      const value = parse(text);
      if (value === undefined) throw new DriftwallError(`--${option} expects ${forms}.`);
      return value;
    });
  };
  return {
    from: parsed('from', parseEnd, END_FORMS),
    to: parsed('to', parseEnd, END_FORMS),
    service: parsed('service', parseService, SERVICE_FORMS)?.flat(),
  };
}

/** The only target whose platform has a firewall. */
async function onlyTarget({ targets }: Config): Promise<string> {
  const { loadPlatform } = await import('../platforms/index.ts');
  const platforms = await Promise.all(targets.map(({ kind }) => loadPlatform(kind)));
  const [name, ...others] = targets.filter((_, at) => platforms[at]?.firewall).map((target) => target.name);
  if (name === undefined) throw new DriftwallError('No target has an ordered firewall to ask.');
  if (others.length > 0)
    throw new DriftwallError(`Give --target: ${listSome([name, ...others], 10)} each have a firewall.`);
  return name;
}

async function answer(options: ReachOptions): Promise<void> {
  const selection = await selectionOf(options);
  const [{ targetNamed }, { FirewallEngine }, { reach }, { listWays }, { listingText, reachText }] = await Promise.all([
    import('../config/load.ts'),
    import('../firewall/engine.ts'),
    import('../firewall/reach.ts'),
    import('../firewall/ways-in.ts'),
    import('../firewall/reach-text.ts'),
  ]);
  const config = await configWithReports(options);
  const target = options.target ?? (await onlyTarget(config));
  const world = (await import('../run/world.ts')).realWorld();
  const { liveFirewall, pastFirewall } = await import('../run/firewall-to-ask.ts');
  const { withoutSecrets } = await import('../judge/without-secrets.ts');
  const { model, secrets, warnings, run } =
    options.run === undefined
      ? await liveFirewall({ ...world, config }, targetNamed(config, target))
      : await pastFirewall(config, world.openStore, target, options.run, options.to);
  for (const warning of warnings) process.stderr.write(`${printable(warning)}\n`);

  const engine = new FirewallEngine(model, config);
  const typed = (texts: readonly string[] = ['any']): string => texts.join(', ');
  const question = { target, run, from: typed(options.from), to: typed(options.to), service: typed(options.service) };
  const print = <T>(found: T, toText: (shown: T & typeof question) => string, isUndecided: boolean): void => {
    const shown = withoutSecrets({ ...question, ...found }, secrets);
    process.stdout.write(options.format === 'json' ? `${JSON.stringify(shown, undefined, 2)}\n` : toText(shown));
    process.exitCode = isUndecided ? 1 : 0;
  };
  if (options.list) {
    const listing = listWays(engine, selection);
    print(listing, listingText, listing.undecided);
  } else {
    const found = reach(engine, selection);
    print(found, reachText, found.verdict === 'undecided');
  }
}

function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export const reachCommand = new Command('reach')
  .description('say whether a flow is allowed, by which path, and which rules decide')
  .addOption(configOption)
  .option('-t, --target <name>', 'the target to ask, where several have a firewall')
  .option(
    '--from <source>',
    'group:NAME, vm:NAME, tag:SCOPE|TAG, an address, a CIDR, outside or any; may be repeated',
    repeated,
  )
  .option('--to <destination>', 'as --from', repeated)
  .option('--service <service>', 'such as tcp/22, tcp/1-1024, udp/53, icmp or any; may be repeated', repeated)
  .option('--list', 'list every way that is allowed; --from, --to and --service default to any')
  .option('--run <when>', "ask a stored run's firewall: its id, latest, or a date or time")
  .addOption(reportsOption)
  .addOption(choiceOption('-f, --format <format>', 'what to print', ['text', 'json']).default('text'))
  .action(answer);
