import { Limit } from '../../../base/limits.js';
import { NOWHERE } from '../../../base/source.js';
import { didYouMean } from '../../../base/words.js';
import { Capability, SourceLanguage } from '../../../spirv/generated/enums.js';
import { Version } from '../../../spirv/target.js';
import type { EntryPoint, FunctionDefinition, Program } from '../../semantics/program.js';
import { Access } from '../../semantics/types.js';
import type { Context } from '../check/context.js';
import { checkBody, type UserFunction } from '../check/functions.js';
import { makeEntryPoint } from './entry-point.js';
import { notesOf } from './notes.js';

function chooseEntryPoints({ functions, reporter }: Context, entryPoint: string | undefined): UserFunction[] {
  const all = functions.filter(({ stage }) => stage).sort((a, b) => a.declaration.start - b.declaration.start);
  const chosen = all.filter(({ declaration }) => declaration.name === (entryPoint ?? declaration.name));
  if (all.length === 0 && entryPoint === undefined)
    reporter.warning(NOWHERE, "the shader has no entry point: no function is '@compute', '@vertex' or '@fragment'");
  if (chosen.length > 0 || entryPoint === undefined) return chosen;
  return reporter.fatal(
    NOWHERE,
    `the shader has no entry point '${entryPoint}'${didYouMean(
      entryPoint,
      all.map(({ declaration }) => declaration.name),
    )}`,
  );
}

/** Before SPIR-V 1.6, a size that is specialised holds for every entry point of the module. */
function checkSharedSize({ options, reporter }: Context, owners: readonly UserFunction[]): void {
  const special = owners.find(({ workgroupSize }) => workgroupSize.some(({ isSpec }) => isSpec));
  if (!special || options.version >= Version.V1_6) return;
  const keysOf = ({ workgroupSize }: UserFunction): string =>
    workgroupSize.map((size) => (size.isSpec ? `#${size.serial}` : size.bits)).join();
  const other = owners.find((owner) => owner.workgroupSize.length > 0 && keysOf(owner) !== keysOf(special));
  if (other)
    reporter.fatal(
      other.declaration,
      `before vulkan1.3, this cannot share a module with '${special.declaration.name}', ` +
        'whose workgroup size is an override: compile one entry point at a time',
    );
}

/** Makes the copies of functions on the way, as they turn out to be needed. */
function reachedFunctions(context: Context, roots: readonly FunctionDefinition[]): FunctionDefinition[] {
  const reached = new Set(roots);
  let [copies, characters] = [0, 0];
  for (const definition of reached) {
    const pending = context.pending.get(definition);
    if (pending) {
      const { declaration } = pending.owner;
      const refuse = (amount: string): never =>
        context.reporter.fatal(declaration, `pointer arguments need more than ${amount} copies of functions`);
      characters += (declaration.body?.end ?? 0) - (declaration.body?.start ?? 0);
      if (++copies > Limit.FunctionInstances) refuse(`${Limit.FunctionInstances}`);
      if (characters > Limit.InstanceCharacters) refuse(`${Limit.InstanceCharacters} characters in`);
      checkBody(context, pending.owner, definition, pending.places);
    }
    for (const callee of definition.callees.keys()) reached.add(callee);
  }
  return [...reached];
}

export function link(context: Context, entryPoint = context.options.entryPoint): Program {
  const owners = chooseEntryPoints(context, entryPoint);
  checkSharedSize(context, owners);
  const entryPoints: EntryPoint[] = owners.map((owner) => makeEntryPoint(context, owner));
  const notes = notesOf(context, owners, entryPoints);
  const globals = [...context.globals.values()];
  if (context.usesStorageBarrier && !context.features.vulkanMemoryModel) {
    for (const { variable } of globals)
      if (variable && variable.access & Access.NonPrivate) variable.access |= Access.Coherent;
  }
  // SPIR-V calls a module without entry points a library.
  if (owners.length === 0) context.features.needs.push({ capabilities: [Capability.Linkage] });
  const uncalled = context.options.keepUncalled
    ? context.functions.filter((owner) => !owner.stage && !owner.isCopied)
    : [];
  return {
    entryPoints,
    functions: reachedFunctions(
      context,
      [...entryPoints, ...uncalled].map(({ definition }) => definition),
    ),
    specConstants: globals
      .flatMap(({ spec, isGiven }) => [spec ?? [], isGiven ?? []].flat())
      .concat([...context.computedSizes.values()]),
    resources: globals.flatMap(({ variable }) => (variable?.binding ? variable : [])),
    features: context.features,
    language: SourceLanguage.WGSL,
    languageVersion: 1,
    languageExtensions: [...context.enabled].sort().concat(notes),
  };
}
