import { Command } from 'commander';
import { DriftwallError } from '../errors.ts';
import { choiceOption, configOption } from './options.ts';

interface ReachOptions {
  config: string;
  target: string;
  from: string;
  to: string;
  service: string;
  run?: string;
  format: 'text' | 'json';
}

function required<T>(parsed: T | undefined, option: string, forms: string): T {
  if (parsed === undefined) throw new DriftwallError(`${option} expects ${forms}.`);
  return parsed;
}

async function answer({ config: file, target: name, from, to, service, run, format }: ReachOptions): Promise<void> {
  const { END_FORMS, parseEnd, parseService, SERVICE_FORMS } = await import('../firewall/selectors.ts');
  const selection = {
    from: required(parseEnd(from), '--from', END_FORMS),
    to: required(parseEnd(to), '--to', END_FORMS),
    service: required(parseService(service), '--service', SERVICE_FORMS),
  };
  const [{ loadConfig, targetNamed }, { FirewallEngine }, { reach }, { reachText }] = await Promise.all([
    import('../config/load.ts'),
    import('../firewall/engine.ts'),
    import('../firewall/reach.ts'),
    import('../firewall/reach-text.ts'),
  ]);
  const config = await loadConfig(file);
  const context = { config, ...(await import('../run/world.ts')).realWorld() };
  const model =
    run === undefined
      ? await (await import('../run/read-target.ts')).readFirewall(context, targetNamed(config, name))
      : await (await import('../history/stored-firewall.ts')).storedFirewall(config, run, name);
  const result = { target: name, run, from, to, service, ...reach(new FirewallEngine(model, config), selection) };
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
  .option('--run <id>', 'ask the firewall as this stored run saw it')
  .addOption(choiceOption('-f, --format <format>', 'what to print', ['text', 'json']).default('text'))
  .action(answer);
