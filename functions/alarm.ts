import { alarmEventSchema, passOnAlarm } from '../lib/lambda/alarm.ts';
import { handlerOf } from '../lib/lambda/handler.ts';

export const handler = handlerOf(alarmEventSchema, passOnAlarm);
