import manifest from '../package.json' with { type: 'json' };

export const VERSION: string = manifest.version;

const CDK_PACKAGES = ['aws-cdk', 'aws-cdk-lib', 'constructs'] as const;

/** The CDK is many times driftwall's size, so only those who deploy install it, at the versions that were tested. */
export const INSTALL_CDK = `npm install --save-dev --save-exact ${CDK_PACKAGES.map((name) => `${name}@${manifest.devDependencies[name]}`).join(' ')}`;
