import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { check, hasShared, SHARED } from '../../support/check.ts';
import { linesOf } from '../../support/resources.ts';
import { REFRESH_TOKEN, simulateVra } from './simulator.ts';

const read = (file) => JSON.parse(readFileSync(`${SHARED}/platforms/vra/cases/${file}`, 'utf8'));

function estateWith(drifted) {
  const list = (name) => read(`${name === drifted ? 'drift' : 'live'}/${name}.json`).content;
  const deployments = list('deployments').map((item) => ({
    ...item,
    resources: list(item.name === 'web' ? 'web-resources' : 'db-resources'),
  }));
  return { deployments, projects: list('projects'), blueprints: [read('live/blueprint.json')] };
}

const DB_FAILED = 'failed-deployment vra_deployment.db';
const WEB_FAILED = 'failed-deployment vra_deployment.web';

describe.skipIf(!hasShared).each([false, true])(
  'the reference cases (need ../shared), no summaries: %s',
  (withoutSummaries) => {
    it.each([
      ['nothing', [DB_FAILED]],
      [
        'deployments',
        [
          'changed vra_deployment.web lease_expire_at inputs.flavor',
          WEB_FAILED,
          'missing vra_deployment.db',
          'unmanaged by-hand',
        ],
      ],
      ['web-resources', [DB_FAILED, WEB_FAILED]],
      ['projects', ['changed vra_project.shop administrator_roles', DB_FAILED]],
    ])('give the right findings when %s drifted', async (drifted, lines) => {
      const { simulator } = simulateVra({ ...estateWith(drifted), withoutSummaries });
      const report = await check({
        kind: 'vra',
        simulator,
        credentials: { token: REFRESH_TOKEN },
        state: read('state.tfstate'),
      });
      expect([linesOf(report.findings), report.problems]).toEqual([lines, []]);
    });
  },
);
