// A plan's `configuration` says what each expression mentions, and never how. Locals and dynamic blocks are left out.
import * as z from 'zod';
import { asList, isRecord, pick } from '../json.ts';
import { withoutIndexes } from './formats/address.ts';
import type { Path } from './plan-values.ts';

const blockSchema = z.object({
  address: z.string(),
  provider_config_key: z.string().optional(),
  schema_version: z.number().optional(),
  expressions: z.unknown().optional(),
  for_each_expression: z.unknown().optional(),
});

const moduleSchema = z.object({
  resources: z.array(blockSchema).optional(),
  outputs: z.unknown().optional(),
  get module_calls() {
    return z
      .record(z.string(), z.object({ expressions: z.unknown().optional(), module: moduleSchema.optional() }))
      .optional();
  },
});

export const configurationSchema = z.object({
  provider_config: z.record(z.string(), z.object({ alias: z.string().optional(), full_name: z.string().optional() })),
  root_module: moduleSchema,
});

type Block = z.output<typeof blockSchema>;
type Module = z.output<typeof moduleSchema>;

/** One instance of a module, with the call that gives it its variables. */
interface Scope {
  module: Module;
  /** Empty at the root, or such as `module.shop["eu"].` */
  prefix: string;
  caller?: { scope: Scope; expressions: unknown };
}

const MODULE_STEP = /^module\.([^.[]+)(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?\./;

export class Configuration {
  readonly #written: z.output<typeof configurationSchema> | undefined;
  readonly #blocks = new Map<Module, Map<string, Block>>();

  constructor(written: z.output<typeof configurationSchema> | undefined) {
    this.#written = written;
  }

  /** As a state would name it. Old plans do not say which provider a module was handed. */
  providerOf(address: string): string | undefined {
    const key = this.#find(address)?.block.provider_config_key ?? '';
    const provider = this.#written?.provider_config[key];
    if (!provider) return undefined;
    const name = provider.full_name?.replace(/.*\//, '') ?? key.replace(/.*:|\..*/g, '');
    return provider.alias ? `${name}.${provider.alias}` : name;
  }

  schemaVersionOf(address: string): number {
    return this.#find(address)?.block.schema_version ?? 0;
  }

  /** Whether the block that holds this attribute is written out, and no expression sets the attribute. */
  leavesUnset(address: string, values: unknown, path: Path): boolean {
    const found = this.#find(address);
    const blocks = found && blocksAround(found.block.expressions ?? {}, values, path);
    return !!blocks?.every((block) => isRecord(block) && !(`${path.at(-1)}` in block));
  }

  /** What the attribute's expression mentions, followed through modules: `module.a.nsxt_policy_group.b.path`. */
  mentionsOf(address: string, values: unknown, path: Path): string[] {
    const found = this.#find(address);
    if (!found) return [];
    const { block, scope } = found;
    const blocks = blocksAround(block.expressions, values, path) ?? [];
    const expression = pick(blocks[Number(path.at(-2) ?? 0)], `${path.at(-1)}`);
    const isRepeated = referencesIn(expression).some((reference) => reference.startsWith('each.value'));
    return [expression, isRepeated ? block.for_each_expression : {}].flatMap((each) => follow(each, scope));
  }

  #find(address: string): { block: Block; scope: Scope } | undefined {
    let scope: Scope | undefined = this.#written && { module: this.#written.root_module, prefix: '' };
    for (let next = scope; next; next = calledBy(next, address.slice(next.prefix.length))) scope = next;
    if (!scope) return undefined;
    const { module, prefix } = scope;
    if (!this.#blocks.has(module)) {
      this.#blocks.set(module, new Map(module.resources?.map((block) => [block.address, block])));
    }
    const block = this.#blocks.get(module)?.get(withoutIndexes(address.slice(prefix.length)));
    return block && { block, scope };
  }
}

/** The module that an address within `scope` starts with, if it starts with one. */
function calledBy(scope: Scope, address: string): Scope | undefined {
  const [step, name = ''] = MODULE_STEP.exec(address) ?? [];
  const { module, expressions } = scope.module.module_calls?.[name] ?? {};
  return module && { module, prefix: scope.prefix + step, caller: { scope, expressions } };
}

/** The written block that holds an attribute, with its siblings. Nothing where a dynamic block adds to them. */
function blocksAround(expressions: unknown, values: unknown, path: Path): unknown[] | undefined {
  const [name, index, ...rest] = path;
  if (index === undefined) return [expressions];
  const [blocks, planned] = [pick(expressions, `${name}`), asList(pick(values, `${name}`))];
  if (!Array.isArray(blocks) || blocks.length !== planned.length || rest.length === 0) return undefined;
  return rest.length === 1 ? blocks : blocksAround(blocks[Number(index)], planned[Number(index)], rest);
}

/** Terraform lists `a.b` too after each `a.b.c`. */
function referencesIn(expression: unknown): string[] {
  const all = asList(pick(expression, 'references')).map(String);
  return all.filter((reference, at) => !['.', '['].some((step) => all[at - 1]?.startsWith(reference + step)));
}

function follow(expression: unknown, scope: Scope, depth = 0): string[] {
  return referencesIn(expression).flatMap((reference) => {
    const [, variable] = /^var\.([\w-]+)/.exec(reference) ?? [];
    const called = calledBy(scope, reference);
    const output = called && /^[\w-]+/.exec((scope.prefix + reference).slice(called.prefix.length))?.[0];
    const [source, within] = called
      ? [pick(called.module.outputs, `${output}.expression`), called]
      : [variable && pick(scope.caller?.expressions, variable), scope.caller?.scope];
    // A module's output may lead back to its own input.
    const followed = within && depth < 20 ? follow(source, within, depth + 1) : [];
    return followed.length > 0 ? followed : scope.prefix + reference;
  });
}
