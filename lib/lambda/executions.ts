import type { SFNClient } from '@aws-sdk/client-sfn';
import * as z from 'zod';
import { awsFailure, clientSettings } from '../aws/clients.ts';

/** The state machine's input. It never varies for one run, or starting that run again would be refused. */
export const inputSchema = z.object({ trigger: z.enum(['schedule', 'invoke', 'state-write']).default('schedule') });

export type Trigger = z.output<typeof inputSchema>['trigger'];

/** The runs of the state machine. Each is named by its run id. */
export class Executions {
  readonly #stateMachineArn: string;
  #client?: SFNClient;

  constructor(stateMachineArn: string) {
    this.#stateMachineArn = stateMachineArn;
  }

  /** Starts the run, or finds it running. False when its name belongs to one that has ended. */
  async start(name: string, trigger: Trigger): Promise<boolean> {
    const { client, StartExecutionCommand } = await this.#load();
    const input = JSON.stringify({ trigger });
    try {
      await client.send(new StartExecutionCommand({ stateMachineArn: this.#stateMachineArn, name, input }));
      return true;
    } catch (error) {
      if (error instanceof Error && error.name === 'ExecutionAlreadyExists') return false;
      throw awsFailure(error, `start run ${name}`, 'states:StartExecution');
    }
  }

  async describe(name: string): Promise<{ status?: string; trigger: Trigger; executionArn: string }> {
    const { client, DescribeExecutionCommand } = await this.#load();
    const executionArn = `${this.#stateMachineArn.replace(':stateMachine:', ':execution:')}:${name}`;
    try {
      const { status, input = '{}' } = await client.send(new DescribeExecutionCommand({ executionArn }));
      return { status, executionArn, ...inputSchema.parse(JSON.parse(input)) };
    } catch (error) {
      throw awsFailure(error, `ask how run ${name} is going`, 'states:DescribeExecution');
    }
  }

  async #load(): Promise<typeof import('@aws-sdk/client-sfn') & { client: SFNClient }> {
    const sdk = await import('@aws-sdk/client-sfn');
    this.#client ??= new sdk.SFNClient(await clientSettings());
    return { ...sdk, client: this.#client };
  }
}
