import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App, Stack, Validations } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { AwsSolutionsChecks } from 'cdk-nag';
import { afterAll, beforeAll, vi } from 'vitest';
import { stringify } from 'yaml';
import { Driftwall } from '../../lib/cdk/index.ts';
import { bundleFunctions } from '../../scripts/bundle.ts';
import { folderWith } from '../support/check.ts';

// The functions are built afresh, so that no test depends on what `dist` holds.
const built = vi.hoisted(() => ({ folder: '' }));
vi.mock('../../lib/cdk/installation.ts', () => ({ functionsFolder: () => built.folder }));

beforeAll(async () => {
  built.folder = await mkdtemp(join(tmpdir(), 'driftwall-functions-'));
  await bundleFunctions(built.folder);
});
afterAll(() => rm(built.folder, { recursive: true }));

export function target(extra = {}) {
  return {
    name: 'prod',
    kind: 'nsx-t',
    url: 'https://nsx.example.com',
    credentials: { secret: 'nsx/prod' },
    states: ['s3://tf-state/network/**/*.tfstate'],
    ...extra,
  };
}

/** Synthesizes the construct under cdk-nag. `props` is given the stack, to make the construct's further props in. */
export async function synth(config = {}, { files = {}, props = (_stack) => ({}) } = {}) {
  const folder = await folderWith({ 'etc/driftwall.yaml': stringify({ targets: [target()], ...config }), ...files });
  const app = new App({ outdir: join(folder, 'cdk.out'), context: { 'aws:cdk:enable-asset-metadata': true } });
  const stack = new Stack(app, 'Test');
  new Driftwall(stack, 'Driftwall', { config: join(folder, 'etc/driftwall.yaml'), ...props(stack) });
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  const { Resources } = Template.fromStack(stack).toJSON();

  const all = (type) => Object.values(Resources).filter(({ Type }) => Type === type);
  const lambda = (entry) =>
    all('AWS::Lambda::Function').find(({ Properties }) => Properties.Handler === `${entry}.handler`);
  const policiesOf = (entry) => {
    const [role] = lambda(entry).Properties.Role['Fn::GetAtt'];
    return [...all('AWS::IAM::Policy'), ...all('AWS::IAM::ManagedPolicy')].filter(({ Properties }) =>
      Properties.Roles?.some(({ Ref }) => Ref === role),
    );
  };
  const statementsOf = (entry) => policiesOf(entry).flatMap(({ Properties }) => Properties.PolicyDocument.Statement);
  return {
    resources: Resources,
    warnings: () =>
      Annotations.fromStack(stack)
        .findWarning('*', Match.anyValue())
        .map(({ entry }) => entry.data),
    all,
    lambda,
    policiesOf,
    statementsOf,
    codeFolder: join(folder, 'cdk.out', lambda('scan').Metadata['aws:asset:path']),
    /** The resources on which a function is allowed an action. */
    allowed: (entry, action) =>
      statementsOf(entry)
        .filter(({ Effect, Action }) => Effect === 'Allow' && [Action].flat().includes(action))
        .flatMap(({ Resource }) => [Resource].flat().map(spell))
        .sort(),
  };
}

const PSEUDO = { 'AWS::Partition': 'aws', 'AWS::Region': 'REGION', 'AWS::AccountId': 'ACCOUNT' };

/** A template's value as text, with each reference as a short name. */
export function spell(value) {
  if (typeof value === 'string') return value;
  if (value['Fn::Join']) return value['Fn::Join'][1].map(spell).join(value['Fn::Join'][0]);
  const name = value.Ref ?? value['Fn::GetAtt'][0];
  return PSEUDO[name] ?? `<${name.replace(/^Driftwall|[\dA-F]{8}$/g, '')}>`;
}
