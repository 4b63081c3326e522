import type { Check, Violation } from '../../contract/check.ts';
import type { LiveObject } from '../../estate/form.ts';
import type { FormOf } from '../../estate/object-type.ts';
import { codeParagraph, planCommand, shellWord } from '../../findings/quote.ts';
import type { ResourceInstance } from '../../state/types.ts';
import { blueprint } from './types/blueprint.ts';
import { deployment } from './types/deployment.ts';
import { provisioned } from './types/provisioned.ts';

type Deployment = LiveObject<FormOf<typeof deployment>>;

const BAD_ENDS = new Map([
  ['FAILED', 'failed'],
  ['ABORTED', 'was aborted'],
  ['APPROVAL_REJECTED', 'was rejected'],
]);

export const failedDeployment: Check = {
  id: 'failed-deployment',
  summary: 'A deployment whose status or last request is a failure, or that has lost a machine.',
  *run({ estate, ownersOf }) {
    for (const live of estate.all(deployment)) {
      const owner = ownersOf(live).find(({ deposed }) => !deposed);
      const failure = failedRequest(live, owner);
      const faults = estate.children(provisioned, live).flatMap((resource) => {
        const isLost = resource.form.sync_status === 'MISSING';
        // A failed request already explains what it left unfinished.
        if (!isLost && (failure || !isUnfinished(resource.form.state, live))) return [];
        return resourceFault(live, resource, owner);
      });
      for (const violation of [failure ?? needlessTaint(live, owner) ?? [], faults].flat()) {
        // Other people's deployments fail every day, and no apply depends on them.
        yield { changedBy: null, ...violation, subject: live, severity: owner ? violation.severity : 'low' };
      }
    }
  },
};

function failedRequest({ name, form }: Deployment, owner?: ResourceInstance): Violation | undefined {
  const { status, last_request_name: request, last_request_status: end, last_request_by: user } = form;
  const hasFailed = status.endsWith('_FAILED');
  const badEnd = BAD_ENDS.get(end);
  if (!hasFailed && !badEnd) return undefined;
  const sentences = [
    badEnd && `The request "${request}"${user && ` by ${user}`} ended as ${end}.`,
    form.last_request_reason && `Reason: ${form.last_request_reason}`,
    owner?.tainted && 'Terraform has it as tainted.',
  ];
  return {
    key: 'request',
    severity: hasFailed ? 'high' : 'medium',
    title: hasFailed ? `Deployment ${name} is ${status}` : `The last request of deployment ${name} ${badEnd}`,
    detail: sentences.filter(Boolean).join(' ') || undefined,
    evidence: [status, end, request],
    changedBy: badEnd && user ? { user } : null,
    fix: hasFailed
      ? cure('Put right what the reason names', owner)
      : "Put right what the reason names, then submit the request again from the deployment's History tab.",
  };
}

function isUnfinished(resourceState: string, { form }: Deployment): boolean {
  return ['PARTIAL', 'TAINTED'].includes(resourceState) && !form.status.endsWith('_INPROGRESS');
}

function resourceFault(
  { name }: Deployment,
  resource: LiveObject<FormOf<typeof provisioned>>,
  owner?: ResourceInstance,
): Violation {
  const { sync_status: sync, state } = resource.form;
  const fault = { key: resource.id, evidence: [sync === 'MISSING', state] };
  if (sync !== 'MISSING') {
    const title = `${resource.name} of deployment ${name} is ${state}`;
    return { ...fault, severity: 'medium', title, fix: cure('Look in its history for the request that failed', owner) };
  }
  return {
    ...fault,
    severity: 'high',
    title: `Deployment ${name} has lost ${resource.name}`,
    detail: `Its sync status is MISSING: ${resource.name} was removed behind Aria Automation's back.`,
    fix: cure(`Find out who removed ${resource.name}, and restore it if you can`, owner),
  };
}

/** The provider taints a deployment that it tires of waiting for, and the request may still end well. */
function needlessTaint({ name, form }: Deployment, owner?: ResourceInstance): Violation | undefined {
  if (!owner?.tainted || !form.status.endsWith('_SUCCESSFUL')) return undefined;
  return {
    key: 'tainted',
    severity: 'medium',
    title: `Deployment ${name} works, but is tainted, so the next apply will replace it`,
    fix: `To keep it:\n\n${codeParagraph(`terraform untaint ${shellWord(owner.address)}`)}`,
  };
}

function cure(firstStep: string, owner?: ResourceInstance): string {
  if (!owner) return `${firstStep}. Delete the deployment in Aria Automation if nobody needs it.`;
  const { address, tainted } = owner;
  if (tainted) return `${firstStep}. The next apply replaces the deployment:\n\n${planCommand(address)}`;
  const replace = planCommand(address, `-replace=${shellWord(address)}`);
  return `${firstStep}. A plain plan proposes nothing for this. To destroy the deployment and make it anew:\n\n${replace}`;
}

export const invalidBlueprint: Check = {
  id: 'invalid-blueprint',
  summary: 'A blueprint in Terraform that Aria Automation finds invalid, so that it cannot be deployed.',
  run: ({ estate, ownersOf }) =>
    estate
      .all(blueprint)
      .filter((live) => !live.form.valid && ownersOf(live).length > 0)
      .map((live) => ({
        subject: live,
        severity: 'medium',
        title: `Blueprint ${live.name} is not valid`,
        fix: 'Open it in Assembler to see the validation messages, then correct its content in the configuration.',
      })),
};
