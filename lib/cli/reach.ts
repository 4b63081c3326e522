import { Command } from 'commander';
import { DriftwallError } from '../errors.ts';
import { printable } from '../text.ts';
import { choiceOption, configOption, configWithReports, reportsOption } from './options.ts';

interface ReachOptions {
  config: string;
  target: string;
  from: string;
  to: string;
  service: string;
  run?: string;
  reports?: string;
  format: 'text' | 'json';
}

function required<T>(parsed: T | undefined, option: string, forms: string): T {
  if (parsed === undefined) throw new DriftwallError(`${option} expects ${forms}.`);
  return parsed;
}

async function answer({
  config: file,
  target: name,
  from,
  to,
  service,
  run: when,
  reports,
  format,
}: ReachOptions): Promise<void> {
  const { END_FORMS, parseEnd, parseService, SERVICE_FORMS } = await import('../firewall/selectors.ts');
  const selection = {
    from: required(parseEnd(from), '--from', END_FORMS),
    to: required(parseEnd(to), '--to', END_FORMS),
    service: required(parseService(service), '--service', SERVICE_FORMS),
  };
  const [{ targetNamed }, { FirewallEngine }, { reach }, { reachText }] = await Promise.all([
    import('../config/load.ts'),
    import('../firewall/engine.ts'),
    import('../firewall/reach.ts'),
    import('../firewall/reach-text.ts'),
  ]);
  const config = await configWithReports({ config: file, reports });
  const world = (await import('../run/world.ts')).realWorld();
  const { liveFirewall, pastFirewall } = await import('../run/firewall-to-ask.ts');
  const { withoutSecrets } = await import('../judge/without-secrets.ts');
  const { model, secrets, warnings, run } =
    when === undefined
      ? await liveFirewall({ ...world, config }, targetNamed(config, name))
      : await pastFirewall(config, world.openStore, name, when);
  for (const warning of warnings)
    process.stderr.write(`${printable(warning)}
`);
  const result = withoutSecrets(
    { target: name, run, from, to, service, ...reach(new FirewallEngine(model, config), selection) },
    secrets,
  );
  process.stdout.write(format === 'json' ? `${JSON.stringify(result, undefined, 2)}\n` : reachText(result));
  process.exitCode = result.verdict === 'undecided' ? 1 : 0;
}

export const reachCommand = new Command('reach')
  .description('say whether a flow is allowed, and which rules decide')
  .addOption(configOption)
  .requiredOption('-t, --target <name>', 'the target whose firewall to ask')
  .requiredOption('--from <source>', 'group:NAME, vm:NAME, an address, a CIDR or any')
  .requiredOption('--to <destination>', 'as --from')
  .requiredOption('--service <service>', 'such as tcp/22, tcp/1-1024, udp/53, icmp or any')
  .option('--run <when>', "ask a stored run's firewall: its id, latest, or a date or time")
  .addOption(reportsOption)
  .addOption(choiceOption('-f, --format <format>', 'what to print', ['text', 'json']).default('text'))
  .action(answer);
