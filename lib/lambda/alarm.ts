import * as z from 'zod';
import { audiencesOf } from '../config/notify.ts';
import { DriftwallError } from '../errors.ts';
import { sound } from '../notify/alarm.ts';
import type { Deployment } from './deployment.ts';
import { ALARMS } from './layout.ts';
import { logDeliveries } from './telemetry.ts';

/** What CloudWatch gives a function that is an alarm's action. */
export const alarmEventSchema = z.object({
  time: z.string(),
  alarmData: z.object({ alarmName: z.string(), configuration: z.object({ description: z.string() }) }),
});

/** Passes an alarm on to the user's channels. CloudWatch itself can tell only the stack's topic. */
export async function passOnAlarm(
  deployment: Deployment,
  { time: at, alarmData: { alarmName, configuration } }: z.output<typeof alarmEventSchema>,
): Promise<{ told: number }> {
  const { config, topic } = deployment;
  const found = Object.entries(ALARMS).find(([id]) => alarmName.includes(id));
  if (!found) throw new DriftwallError(`${alarmName} is not one of driftwall's alarms.`);
  const [name, { summary, concernsTeams }] = found;
  const audiences = audiencesOf(config)
    .filter(({ team }) => concernsTeams || !team)
    .map(({ team, settings }) => ({
      team,
      settings: { ...settings, sns: settings.sns?.filter((arn) => arn !== topic) },
    }));
  const alarm = { name, summary, advice: configuration.description, stack: config.stack.name, at };
  const deliveries = await sound(alarm, audiences, deployment);
  const failures = logDeliveries(alarmName, deliveries);
  // Lambda then tries twice more, which would repeat the alarm to any channel that has it.
  if (failures > 0 && failures === deliveries.length) throw new DriftwallError(`No channel could be told of ${name}.`);
  return { told: deliveries.length - failures };
}
