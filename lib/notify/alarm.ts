import type { Audience } from '../config/notify.ts';
import type { World } from '../contract/run.ts';
import { describeError } from '../errors.ts';
import { digestOf } from '../findings/identity.ts';
import type { Delivery } from '../findings/schema.ts';
import { channelsOf } from './channels.ts';
import { inert, type Message } from './message.ts';
import { webhookData } from './webhook.ts';

/** Word that driftwall itself is not working. */
export interface Alarm {
  name: string;
  /** A few words. */
  summary: string;
  /** What to do. */
  advice: string;
  stack: string;
  at: string;
}

/** Sends an alarm to every channel. It needs no history, which may be the very thing that is broken. */
export async function sound(alarm: Alarm, audiences: readonly Audience[], world: World): Promise<Delivery[]> {
  const sendings = audiences.flatMap((audience) =>
    channelsOf(audience, world).map(async ({ name: channel, send }): Promise<Delivery> => {
      const { team } = audience;
      try {
        await send(alarmMessage(alarm, team));
        return { channel, team, status: 'sent' };
      } catch (error) {
        return { channel, team, status: 'failed', message: describeError(error) };
      }
    }),
  );
  return Promise.all(sendings);
}

function alarmMessage({ name, summary, advice, stack, at }: Alarm, team: string | undefined): Message {
  return {
    id: `alarm-${digestOf([stack, name, at, team])}`,
    headline: `driftwall: ${summary}`,
    wording: () => ({ sections: [], closing: [advice, `Alarm ${name} of stack ${stack}.`].map(inert) }),
    data: () => ({
      status: 'incomplete',
      alarm: { name, stack, at },
      team,
      ...webhookData({ problems: [{ message: advice }] }),
    }),
  };
}
