import { DriftwallError, errorCode } from '../errors.ts';

export interface AwsAccess {
  region?: string;
  /** The ARN of a role to assume. */
  role?: string;
}

/** Settings for any SDK client. Without timeouts, a subnet that lacks a VPC endpoint hangs until the Lambda dies. */
export async function clientSettings({ region, role }: AwsAccess = {}) {
  const requestHandler = { connectionTimeout: 5_000, socketTimeout: 20_000 };
  if (!role) return { region, requestHandler };
  const { fromTemporaryCredentials } = await import('@aws-sdk/credential-providers');
  const credentials = fromTemporaryCredentials({
    params: { RoleArn: role, RoleSessionName: 'driftwall' },
    clientConfig: { region, requestHandler },
  });
  return { region, requestHandler, credentials };
}

export function regionOfArn(arn: string): string | undefined {
  return (arn.startsWith('arn:') && arn.split(':')[3]) || undefined;
}

/** Names the cause and cure of a failed AWS call. `what` completes "Could not …"; `action` is the IAM action. */
export function awsFailure(error: unknown, what: string, action: string): DriftwallError {
  if (error instanceof DriftwallError) return error;
  return new DriftwallError(`Could not ${what}: ${awsCause(error, action)}`);
}

function awsCause(error: unknown, action: string): string {
  const { name, message } = error instanceof Error ? error : new Error();
  const code = errorCode(error);
  if (name === 'CredentialsProviderError') return 'no AWS credentials were found. Set AWS_PROFILE or log in.';
  if (message === 'Region is missing') return 'no AWS region is set. Set AWS_REGION.';
  if (/AccessDenied|Forbidden|AuthorizationError/.test(name)) {
    return `AWS denied access. Allow ${/sts:AssumeRole|kms:Decrypt/.exec(message)?.[0] ?? action}.`;
  }
  if (name === 'TimeoutError' || code?.startsWith('E')) {
    return `AWS did not answer (${code ?? name}). A subnet without NAT needs a VPC endpoint for ${action.split(':')[0]}.`;
  }
  return `AWS answered ${name}.`;
}
