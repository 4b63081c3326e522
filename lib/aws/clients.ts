import { DriftwallError, errorCode } from '../errors.ts';
import { HttpError } from '../http/failure.ts';

export interface AwsAccess {
  region?: string;
  /** The ARN of a role to assume. */
  role?: string;
}

/** Settings for any SDK client. It gives up on a reply after `silenceMs` without a byte. */
export async function clientSettings({ region, role }: AwsAccess = {}, silenceMs = 20_000) {
  const { AwsRequestHandler } = await import('./request-handler.ts');
  const settings = { region, requestHandler: new AwsRequestHandler(silenceMs) };
  if (!role && !process.env.HTTPS_PROXY && !process.env.https_proxy) return settings;
  const { fromNodeProviderChain, fromTemporaryCredentials } = await import('@aws-sdk/credential-providers');
  // Left to itself, the SDK fetches single sign-on credentials past the handler, and so past the proxy.
  const own = fromNodeProviderChain({ clientConfig: { requestHandler: settings.requestHandler } });
  const params = { RoleArn: role, RoleSessionName: 'driftwall' };
  const credentials = role ? fromTemporaryCredentials({ params, masterCredentials: own, clientConfig: settings }) : own;
  return { ...settings, credentials };
}

export function regionOfArn(arn: string): string | undefined {
  return (arn.startsWith('arn:') && arn.split(':')[3]) || undefined;
}

/** Names the cause and cure of a failed AWS call. `what` completes "Could not …"; `action` is the IAM action. */
export function awsFailure(error: unknown, what: string, action: string): DriftwallError {
  if (error instanceof HttpError) return new DriftwallError(`Could not ${what}. ${error.message}`);
  if (error instanceof DriftwallError) return error;
  return new DriftwallError(`Could not ${what}: ${awsCause(error, action)}`);
}

function awsCause(error: unknown, action: string): string {
  const { name, message } = error instanceof Error ? error : new Error();
  const code = errorCode(error);
  if (name === 'CredentialsProviderError') return 'no AWS credentials were found. Set AWS_PROFILE or log in.';
  if (message === 'Region is missing') return 'no AWS region is set. Set AWS_REGION.';
  if (/AccessDenied|Forbidden|AuthorizationError/.test(name)) {
    const named = /sts:AssumeRole|kms:Decrypt/.exec(message)?.[0];
    // DynamoDB and Secrets Manager speak of the key, and name no action.
    if (!named && /\bKMS\b/.test(message)) {
      return 'AWS denied access to the key that encrypts it. Allow kms:Decrypt; in the stack, name the key as "kmsKey" or in "stack.kmsKeys".';
    }
    return `AWS denied access. Allow ${named ?? action}.`;
  }
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') {
    return `AWS's name does not resolve (${code}). Check the region, and that DNS can be reached. Behind a proxy, set HTTPS_PROXY.`;
  }
  if (name === 'TimeoutError' || code?.startsWith('E')) {
    return `AWS did not answer (${code ?? name}). A subnet without NAT needs a VPC endpoint for ${action.split(':')[0]}. Behind a proxy, set HTTPS_PROXY.`;
  }
  return `AWS answered ${name}.`;
}
