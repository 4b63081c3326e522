import * as z from 'zod';
import { SEVERITIES } from './severity.ts';

export const SCHEMA_VERSION = 1;

const flowEndSchema = z.object({
  name: z.string().optional(),
  ip: z.string().optional(),
  oneOf: z.array(z.string()).optional().describe('The VMs that may have the address, where the platform does not say'),
});

const hopSchema = z.object({
  hop: z.string().describe('The name of the firewall, gateway, NAT rule or load balancer'),
  id: z.string().describe("The platform's id for it"),
  kind: z.enum(['distributed', 'gateway', 'nat', 'balancer', 'route']),
  verdict: z.enum(['allow', 'deny', 'may']),
  rule: z.string().optional().describe('The id of the deciding rule'),
  ruleName: z.string().optional(),
  translation: z.string().optional().describe('Such as "198.51.100.25 tcp/2222 → 10.0.1.11 tcp/22"'),
  note: z.string().optional(),
});

export const flowSchema = z
  .object({
    effect: z.enum(['opened', 'closed', 'allowed', 'denied']),
    from: flowEndSchema,
    to: flowEndSchema,
    service: z.string().describe('Such as tcp/22, udp/53 or icmp/8'),
    sourcePort: z.number().optional().describe('Present when the packet needs this source port'),
    rule: z.string().optional().describe('The id of the deciding rule'),
    ruleName: z.string().optional(),
    gateway: z.string().optional().describe('The gateway whose firewall decides, unless the distributed one does'),
    via: z
      .string()
      .optional()
      .describe('The public address that the packet is sent to, where NAT or a load balancer carries it in'),
    stoppedBy: z.string().optional().describe('The id of a rule of another firewall on its path that still denies it'),
    stoppedByName: z.string().optional(),
    path: z.array(hopSchema).optional().describe('Where it crosses a gateway: each step, in order'),
    between: z
      .object({ from: z.string(), to: z.string() })
      .optional()
      .describe('The group that best describes each end, or "outside" or "internal"'),
    certain: z.literal(false).optional().describe('Present when the verdict depends on something unknown'),
  })
  .describe('One packet that a person could try');

export const findingSchema = z.object({
  id: z.string().describe('The same fault has the same id in every run'),
  digest: z.string().describe("Changes when the fault's values or its effect on traffic do"),
  kind: z.enum(['missing', 'changed', 'unmanaged', 'policy']),
  severity: z.enum(SEVERITIES),
  target: z.string(),
  title: z.string(),
  detail: z.string().optional(),
  state: z.string().optional(),
  address: z.string().optional(),
  object: z.object({ type: z.string(), id: z.string(), name: z.string() }).optional(),
  place: z
    .object({ id: z.string(), name: z.string(), position: z.number().optional(), of: z.number().optional() })
    .optional()
    .describe("The object's parent, such as a rule's policy, and its position there, counted from 1"),
  changes: z.array(z.object({ attribute: z.string(), expected: z.unknown(), actual: z.unknown() })).optional(),
  check: z.string().optional(),
  controls: z.array(z.string()).optional(),
  flows: z.array(flowSchema).optional(),
  workloads: z.array(z.string()).optional(),
  cause: z.string().optional().describe('The id of the finding that explains this one'),
  changedBy: z.object({ user: z.string(), at: z.string().optional() }).optional(),
  fix: z.string().describe('Paragraphs. One whose lines are indented by four spaces is code to paste'),
  teams: z.array(z.string()).optional().describe('Absent when no team owns it'),
  history: z.enum(['new', 'altered', 'ongoing']).optional(),
  firstSeen: z.string().optional(),
  waived: z
    .object({ reason: z.string(), expires: z.string(), line: z.number().optional().describe('In the waivers file') })
    .optional(),
});

const problemSchema = z.object({
  target: z.string().optional(),
  state: z.string().optional(),
  message: z.string(),
});

const targetSummarySchema = z.object({
  name: z.string(),
  kind: z.string(),
  checked: z.number().describe('Resource instances compared'),
  lightlyChecked: z
    .array(z.object({ type: z.string(), count: z.number() }))
    .optional()
    .describe('Those among them that have no field table, and were checked only for being gone or edited'),
});

const uncheckedSchema = z.object({ target: z.string(), type: z.string(), count: z.number() });

const controlSchema = z.object({
  target: z.string(),
  pack: z.string(),
  id: z.string(),
  title: z.string(),
  status: z.enum(['passed', 'failed', 'evidence', 'not-assessed']),
  reason: z.string().optional(),
  findings: z.array(z.string()).optional(),
});

const waiverNoticeSchema = z.object({
  status: z.enum(['unused', 'expired', 'expiring']),
  line: z.number().optional(),
  selects: z.string(),
  findings: z.array(z.string()).optional().describe('The ids of the findings that it selects'),
  reason: z.string(),
  expires: z.string(),
});

const deliverySchema = z.object({
  channel: z.string().describe("slack, teams, webhook or a topic's ARN"),
  team: z.string().optional(),
  status: z.enum(['sent', 'no-news', 'no-subscribers', 'failed']),
  message: z.string().optional().describe('Why it failed'),
});

/** One way in from the outside. */
const exposureSchema = z.object({
  target: z.string(),
  address: z.string().describe('The public address, or the range, that traffic is sent to'),
  services: z.array(z.string()).describe('At that address'),
  from: z.array(z.string()).describe('"outside", or the part of it that gets in'),
  workloads: z.array(z.string()).describe('What the traffic ends up at'),
  rules: z.array(z.object({ id: z.string(), name: z.string() })).describe('The rules that carry and allow it'),
  certain: z.literal(false).optional(),
});

const importSchema = z.object({
  target: z.string(),
  name: z.string(),
  to: z.string().describe('A Terraform address that no state of the target has'),
  id: z.string().describe('What the provider imports the object by'),
  provider: z.string().optional().describe("The target's provider alias"),
});

/** One object that differs between two estates: between two runs, or before and after a plan. */
const estateChangeSchema = findingSchema
  .pick({ target: true, title: true, detail: true, severity: true, state: true, address: true, changedBy: true })
  .extend({
    action: z.enum(['create', 'update', 'delete']),
    object: findingSchema.shape.object.unwrap(),
    changes: findingSchema.shape.changes.unwrap(),
    flows: z.array(flowSchema),
  });

export const reportSchema = z.object({
  schemaVersion: z.literal(SCHEMA_VERSION),
  status: z.enum(['clean', 'findings', 'incomplete']),
  run: z.object({
    id: z.string(),
    startedAt: z.string(),
    finishedAt: z.string(),
    driftwallVersion: z.string(),
    policyHash: z.string(),
    narrowedTo: z
      .object({
        targets: z.array(z.string()).optional(),
        states: z.array(z.string()).optional(),
        teams: z.array(z.string()).optional(),
      })
      .optional(),
    storedAt: z.string().optional().describe('Where this report is stored'),
  }),
  targets: z.array(targetSummarySchema),
  findings: z.array(findingSchema).describe('Worst first'),
  planned: z.array(estateChangeSchema).optional().describe('In a preview: what the plan changes, worst first'),
  exposure: z.array(exposureSchema).optional().describe('What the outside can reach'),
  imports: z.array(importSchema).optional().describe('The unmanaged objects that Terraform can import'),
  resolved: z.array(z.object({ id: z.string(), title: z.string(), target: z.string().optional() })),
  problems: z.array(problemSchema),
  warnings: z.array(problemSchema),
  unchecked: z.array(uncheckedSchema),
  controls: z.array(controlSchema),
  waivers: z.array(waiverNoticeSchema).describe('Waivers that need attention'),
  deliveries: z.array(deliverySchema).optional().describe('Which channels were sent a digest'),
  trend: z
    .array(
      z.object({
        run: z.string(),
        at: z.string(),
        problems: z.number(),
        findings: z.record(z.enum(SEVERITIES), z.number()),
      }),
    )
    .describe('Unwaived findings in recent whole runs, oldest first'),
});

/** One row of the auditors' sheet of every firewall rule. */
export const ruleRowSchema = z.object({
  target: z.string(),
  firewall: z.string(),
  policy: z.string(),
  position: z.number(),
  id: z.string(),
  name: z.string(),
  action: z.string(),
  enabled: z.boolean(),
  logged: z.boolean(),
  sources: z.string(),
  destinations: z.string(),
  services: z.string(),
  appliesTo: z.string(),
  ownership: z.enum(['managed', 'unmanaged', 'built-in', 'unknown']),
  state: z.string().optional(),
  address: z.string().optional(),
  changedBy: findingSchema.shape.changedBy,
  description: z.string().optional(),
  notes: z.string().optional(),
  tags: z.array(z.string()).optional(),
  teams: z.array(z.string()).optional(),
  number: z.number().optional().describe("The platform's numeric id, as its logs show it"),
  sourceAddresses: z.string().optional(),
  destinationAddresses: z.string().optional(),
  ports: z.string().optional(),
  hits: z.number().optional(),
  lastHitBy: z.string().optional().describe('The first run that saw the latest rise in hits'),
  findings: z.array(z.string()).describe('The ids of the findings about this rule'),
});

export type Flow = z.infer<typeof flowSchema>;
export type Hop = z.infer<typeof hopSchema>;
export type Import = z.infer<typeof importSchema>;
export type EstateChange = z.infer<typeof estateChangeSchema>;
export type WayIn = z.infer<typeof exposureSchema>;
export type Finding = z.infer<typeof findingSchema>;
export type Problem = z.infer<typeof problemSchema>;
export type Delivery = z.infer<typeof deliverySchema>;
export type Control = z.infer<typeof controlSchema>;
export type Report = z.infer<typeof reportSchema>;
export type RuleRow = z.infer<typeof ruleRowSchema>;

export interface RunResult {
  report: Report;
  rules: RuleRow[];
}
