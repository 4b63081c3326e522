import * as z from 'zod';
import { DriftwallError } from '../../errors.ts';
import { type ChangedBy, refId } from '../../estate/form.ts';
import type { Snapshot } from '../../estate/snapshot.ts';
import { asList, pick } from '../../json.ts';
import type { ResourceInstance } from '../../state/types.ts';
import type { VimSession } from './api/session.ts';
import { referenceElement, textOf, typeOf } from './api/soap.ts';
import { OTHERS, type Subject, VMS } from './event-subjects.ts';

/** vCenter keeps events for this long unless told otherwise. */
const HISTORY_MS = 30 * 24 * 60 * 60 * 1000;
/** The most that one query returns. */
const MOST_EVENTS = 1_000;
const MOST_QUERIES = 4;

const eventsSchema = z.preprocess(
  asList,
  z.array(z.looseObject({ createdTime: z.iso.datetime({ offset: true }), userName: z.string().optional() })),
);

type VimEvent = z.output<typeof eventsSchema>[number];

/** The last event about one object. */
export interface LastChange {
  type: string;
  id: string;
  by: ChangedBy;
  /** Who made it, if that is among the events. */
  createdBy?: string;
  isRemoval: boolean;
  /** A switch is keyed by a UUID that events lack, so a deleted one is known by its name. */
  switchName: string;
}

/** VMs have a query of their own, or their many events would crowd out the rest. */
export async function readLastChanges(session: VimSession, now: Date, snapshot: Snapshot): Promise<LastChange[]> {
  const changes: LastChange[][] = [];
  for (const [what, subjects] of [['networks, clusters and access', OTHERS] as const, ['VMs', VMS] as const]) {
    const read = (): Promise<LastChange[]> => session.persist(() => lastChangesOf(subjects, session, now));
    changes.push((await snapshot.optional(`the events that say who changed ${what}`, read)) ?? []);
  }
  return changes.flat();
}

async function lastChangesOf(subjects: Subject[], session: VimSession, now: Date): Promise<LastChange[]> {
  const byEvent = new Map(
    subjects.flatMap((subject) =>
      subject.changes.concat(subject.creations ?? [], subject.removal ?? []).map((name) => [`${name}Event`, subject]),
    ),
  );
  const last = new Map<string, LastChange>();
  for (const event of await queryEvents([...byEvent.keys()], session, now)) {
    const subject = byEvent.get(typeOf(event));
    // What vCenter does by itself has no user.
    if (!subject || !event.userName) continue;
    const id = textOf(pick(event, subject.id));
    const key = refId({ type: subject.type, key: id });
    const isCreation = subject.creations?.includes(typeOf(event).replace(/Event$/, ''));
    last.set(key, {
      type: subject.type,
      id,
      by: { user: event.userName, at: new Date(event.createdTime).toISOString() },
      createdBy: isCreation ? event.userName : last.get(key)?.createdBy,
      isRemoval: typeOf(event) === `${subject.removal}Event`,
      switchName: textOf(pick(event, 'dvs.name')),
    });
  }
  return [...last.values()];
}

/** Oldest first. A full reply may lack the newest events, so the query goes on from the last that it holds. */
async function queryEvents(eventTypeId: string[], session: VimSession, now: Date): Promise<VimEvent[]> {
  const { eventManager, rootFolder } = session.service;
  const entity = { entity: referenceElement(rootFolder), recursion: 'all' };
  const timeOf = ({ createdTime }: VimEvent): number => Date.parse(createdTime);
  const events: VimEvent[] = [];
  let since = now.getTime() - HISTORY_MS;
  for (let query = 0; query < MOST_QUERIES; query++) {
    const filter = { entity, time: { beginTime: new Date(since).toISOString() }, eventTypeId, maxCount: MOST_EVENTS };
    const page = await session.call({
      method: 'QueryEvents',
      on: eventManager,
      with: { filter },
      returns: eventsSchema,
    });
    for (const event of page) events.push(event);
    const newest = page.reduce((latest, event) => Math.max(latest, timeOf(event)), since);
    if (page.length < MOST_EVENTS || newest === since) {
      return events.sort((a, b) => timeOf(a) - timeOf(b) || Number(a.key) - Number(b.key));
    }
    since = newest;
  }
  throw new DriftwallError(
    `there are more than the limit of ${MOST_QUERIES * MOST_EVENTS}. Look in vCenter's own list.`,
  );
}

/** Gives each object its maker and last writer, and each deleted object its remover. A VM's devices take the VM's. */
export function attribute(
  changes: readonly LastChange[],
  snapshot: Snapshot,
  instances: readonly ResourceInstance[],
): void {
  const switches = instances.filter(({ type }) => type === 'vsphere_distributed_virtual_switch');
  const uuids = new Map(switches.map(({ attributes }) => [attributes.name, textOf(attributes.id)]));
  const writers = new Map<string, LastChange>();
  for (const change of changes) {
    const { type, id, by, isRemoval, switchName } = change;
    writers.set(refId({ type, key: id }), change);
    const key = type === 'distributed-switch' ? uuids.get(switchName) : id;
    if (isRemoval && key) snapshot.removedBy.set(refId({ type, key }), by);
  }
  for (const object of snapshot.objects) {
    const { type, id, parent } = object;
    const isDevice = parent?.type === 'virtual-machine' && type !== 'permissions';
    const last = writers.get(refId(isDevice ? parent : { type, key: id }));
    object.changedBy = last?.by;
    if (!isDevice) object.createdBy = last?.createdBy;
  }
}
