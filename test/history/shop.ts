import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { DB, SHOP_STATE, SSH, shop } from '../platforms/nsx-v/shop.ts';
import { CREDENTIALS, simulateNsxv } from '../platforms/nsx-v/simulator.ts';
import { checkFolder, folderWith, serving, targetFor } from '../support/check.ts';
import { night } from './runs.ts';

export const OFFICE_TO_DB = {
  id: 1050,
  name: 'office-to-db',
  action: 'allow',
  sources: ['10.9.0.0/24'],
  destinations: [DB],
  services: [SSH],
};

/** The shop on a simulated NSX-V manager. Change `estate` or `state`, then `check` the next night. */
export async function nightlyShop(config = {}, environment = {}) {
  const world = { estate: shop(), state: structuredClone(SHOP_STATE), fault: undefined };
  const manager = simulateNsxv(world.estate);
  const { url } = await serving((request) => world.fault?.(request) ?? manager(request));
  const targets = [targetFor('nsx-v', url, CREDENTIALS)];
  const folder = await folderWith({
    'driftwall.yaml': stringify({ targets, reports: 'reports', waivers: 'waivers.yaml', ...config }),
    'waivers.yaml': '',
    'main.tfstate': world.state,
  });
  let nights = 0;
  return Object.assign(world, {
    folder,
    resource: (type, name) => world.state.resources.find((each) => each.type === type && each.name === name),
    waive: (...waivers) =>
      writeFile(
        join(folder, 'waivers.yaml'),
        stringify({ waivers: waivers.map((waiver) => ({ reason: 'NET-482', ...waiver })) }),
      ),
    async check(request = {}) {
      await writeFile(join(folder, 'main.tfstate'), JSON.stringify(world.state));
      nights += 1;
      return (
        await checkFolder(
          folder,
          { ...CREDENTIALS, ...environment },
          { id: `night-${nights}`, now: night(nights), ...request },
        )
      ).report;
    },
  });
}

/** What a reader takes from a report, as lines. Findings that are only `info` are left out. */
export function story({ findings, resolved }) {
  return [
    ...findings
      .filter(({ severity }) => severity !== 'info')
      .map(({ history, severity, title, waived }) => `${history} ${severity}${waived ? ' waived' : ''}: ${title}`),
    ...resolved.map(({ title }) => `resolved: ${title}`),
  ];
}
