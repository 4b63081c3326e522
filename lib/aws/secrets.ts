import { awsFailure, clientSettings, regionOfArn } from './clients.ts';

/** The text of a Secrets Manager secret, given its name or ARN. */
export async function readSecret(id: string): Promise<string> {
  const { GetSecretValueCommand, SecretsManagerClient } = await import('@aws-sdk/client-secrets-manager');
  const client = new SecretsManagerClient(await clientSettings({ region: regionOfArn(id) }));
  try {
    return (await client.send(new GetSecretValueCommand({ SecretId: id }))).SecretString ?? '';
  } catch (error) {
    throw awsFailure(error, `read the secret ${id}`, 'secretsmanager:GetSecretValue');
  } finally {
    client.destroy();
  }
}
