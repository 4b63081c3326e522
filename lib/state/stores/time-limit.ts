import { DriftwallError } from '../../errors.ts';

export function checkDeadline(deadline: AbortSignal | undefined): void {
  if (deadline?.aborted) {
    throw new DriftwallError(
      'The run reached its deadline before this could be read. Give it more time, or split the target.',
    );
  }
}

/** Ends a call to AWS whose reply drips, which no socket timeout does. */
export async function withinTime<T>(
  seconds: number,
  deadline: AbortSignal | undefined,
  call: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const timeout = AbortSignal.timeout(seconds * 1000);
  try {
    return await call(deadline ? AbortSignal.any([deadline, timeout]) : timeout);
  } catch (error) {
    checkDeadline(deadline);
    throw timeout.aborted ? timeout.reason : error;
  }
}
