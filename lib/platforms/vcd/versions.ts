import * as z from 'zod';
import { ifThere } from '../../http/failure.ts';
import type { Sender } from '../../http/types.ts';
import { xmlOf } from '../../http/xml.ts';
import { asList } from '../../json.ts';

/** The API version that first has each thing. A request asks for no later one than it needs. */
export const SINCE = {
  cloudApi: 33,
  securityTags: 36,
  /** What driftwall asks for unless it needs more. */
  usual: 37,
  /** Also a virtual service's transparent mode. */
  vmFirmware: 37.1,
  /** Addresses and ports that are typed into a rule, in place of groups and profiles. */
  typedInEnds: 38,
  secondRulesPath: 38.1,
  gatewaysWithoutFirewall: 39,
} as const;

const versionsSchema = z.object({
  VersionInfo: z.preprocess(
    asList,
    z
      .array(
        z.object({
          Version: z
            .string()
            .trim()
            .regex(/^\d+\.\d+/),
        }),
      )
      .min(1),
  ),
});

/** Oldest first. A provider's proxy may keep the list from those who have not logged in. */
export async function offeredVersions(http: Sender): Promise<string[] | undefined> {
  const request = { path: '/api/versions', headers: { Accept: 'application/*+xml' } };
  const reply = await ifThere(http.send(request), [401, 403, 404]);
  return (
    reply &&
    xmlOf(reply, 'SupportedVersions', versionsSchema)
      .VersionInfo.map(({ Version }) => Version)
      .sort((a, b) => Number.parseFloat(a) - Number.parseFloat(b))
  );
}

/** The oldest version from `wanted` on or, on an older server, the newest that it has. */
export function versionFor(offered: readonly string[] | undefined, wanted: number = SINCE.usual): string {
  return offered?.find((version) => isAtLeast(version, wanted)) ?? offered?.at(-1) ?? SINCE.usual.toFixed(1);
}

export function isAtLeast(version: string, wanted: number): boolean {
  return Number.parseFloat(version) >= wanted;
}
