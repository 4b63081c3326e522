import { unique } from '../../../collections.ts';
import { type Entity, entitySchema } from '../client.ts';
import { inPath } from '../ids.ts';
import { portProfile, portProfileResource } from '../types/port-profile.ts';
import { type Named, type Reader, readById, readIfAllowed } from './reader.ts';

const profileSchema = entitySchema.refine(({ applicationPorts }) => Array.isArray(applicationPorts));

/** Reads the organization's own profiles, and those of the hundreds of built-in ones that a rule or a state names. */
export async function readPortProfiles(reader: Reader, named: Named): Promise<void> {
  const { client, snapshot } = reader;
  const list = await readIfAllowed(reader, 'the list of application port profiles', { types: [portProfile] }, () =>
    client.list('applicationPortProfiles'),
  );
  const listed = new Map(list?.map((profile) => [profile.id, profile]));
  const managed = new Set(reader.managedIds(...portProfileResource.names));
  const isOwn = ({ scope }: Entity): boolean => scope === 'TENANT' || (scope === 'PROVIDER' && reader.isProvider);

  const readOne = (key: string): Promise<Entity | undefined> => {
    const what = `application port profile ${named.live.get(key) ?? key}`;
    const isUnheardOf = !!list && !listed.has(key) && !named.live.has(key);
    return readById(reader, { type: portProfile, key, what, isNeeded: managed.has(key), isUnheardOf }, () =>
      client.json(`applicationPortProfiles/${inPath(key)}`, profileSchema),
    );
  };

  const own = (list ?? []).filter(isOwn).map(({ id }) => id);
  await Promise.all(
    unique([...own, ...named.live.keys(), ...named.recorded, ...managed]).map(async (key) => {
      const profile = profileSchema.safeParse(listed.get(key)).data ?? (await readOne(key));
      if (profile) snapshot.add(portProfile, profile, { key, name: profile.name, builtIn: !isOwn(profile) });
    }),
  );
}
