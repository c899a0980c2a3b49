// What can only be checked once the whole shader has been read.
import type { Span } from '../../../base/source.js';
import { ExecutionMode, SourceLanguage } from '../../../spirv/generated/enums.js';
import { Version } from '../../../spirv/target.js';
import { markPrecise } from '../../semantics/precise.js';
import type { FunctionDefinition, Program } from '../../semantics/program.js';
import type { Context } from './context.js';
import { assignBindings } from './resources.js';
import { Stages } from './stages.js';

/** The functions that the roots lead to. Reports recursion, and calls of functions without a body. */
function reachable(
  context: Context,
  roots: readonly FunctionDefinition[],
  needsBodies: boolean,
): Set<FunctionDefinition> {
  const reached = new Set<FunctionDefinition>();
  const active = new Set<FunctionDefinition>();
  const stack: { caller: FunctionDefinition; callees: Iterator<[FunctionDefinition, number]> }[] = [];
  const enter = (caller: FunctionDefinition): void => {
    reached.add(caller);
    active.add(caller);
    stack.push({ caller, callees: caller.callees.entries() });
  };
  for (const root of roots) {
    if (!reached.has(root)) enter(root);
    while (stack.length > 0) {
      const { caller, callees } = stack[stack.length - 1];
      const next = callees.next();
      if (next.done) {
        active.delete(caller);
        stack.pop();
        continue;
      }
      const [callee, at] = next.value;
      const span = { start: at, end: at + callee.name.length };
      if (active.has(callee))
        context.error(span, `this call makes '${callee.name}' recursive, which a shader cannot be`);
      else if (!callee.body && needsBodies) context.error(span, `the function '${callee.name}' has no body`);
      else if (!reached.has(callee)) enter(callee);
    }
  }
  return reached;
}

/** Null if there have been errors. `start` is where to report what the shader lacks. */
export function link(context: Context, start: Span): Program | null {
  const { functions, reporter, dialect, options } = context;
  const main = functions.find(({ name }) => name === 'main');
  if (reporter.errorCount > 0) return null;
  if (dialect.memoryModelUse)
    context.requireTarget(Version.V1_3, dialect.memoryModelUse, 'this uses the Vulkan memory model, which');
  if (dialect.tooNewUse) context.requireTarget(Version.V1_4, dialect.tooNewUse.span, dialect.tooNewUse.what);
  if (!main) context.error(start, "the shader has no 'main' function");
  for (const [reference, span] of context.forwardReferences)
    context.error(span, `the buffer reference '${reference.name}' is never defined`);
  if (!main?.body) return null;
  const isCompute = context.stage.bit === Stages.Compute;
  if (isCompute && !dialect.isEs) dialect.require(['GL_ARB_compute_shader'], start, 'a compute shader');
  const stageRule = context.registry.stages.find(({ stages }) => stages & context.stage.bit);
  stageRule?.finish(context, start);
  for (const name of dialect.requested) context.registry.extensions.get(name)?.finish?.(context);
  for (const step of context.linkSteps) step();
  const hasSize = context.stage.bit & Stages.Workgroup && !context.modes.has(ExecutionMode.TileShadingRateQCOM);
  for (const [callee, at] of context.startUp.callees) main.callees.set(callee, at);
  main.body = context.startUpStatements.concat(main.body);
  const kept = reachable(context, options.keepUncalled ? functions : [main], true);
  // Recursion is a fault even where nothing calls it.
  if (reporter.errorCount === 0)
    reachable(
      context,
      functions.filter((definition) => !kept.has(definition)),
      false,
    );
  if (reporter.errorCount > 0) return null;
  if (options.autoBind && !options.leavesBindings) assignBindings(context.resources);
  const keptFunctions = functions.filter((definition) => kept.has(definition));
  if (context.usesPrecise) markPrecise(keptFunctions);
  return {
    entryPoints: [
      {
        model: stageRule?.model?.(context) ?? context.stage.model,
        definition: main,
        workgroupSize: hasSize ? context.workgroup.size() : [],
        modes: context.modes.all,
        variables: null,
      },
    ],
    functions: keptFunctions,
    specConstants: context.specConstants,
    keptVariables: context.keptVariables,
    resources: context.resources,
    features: context.features,
    language: dialect.isEs ? SourceLanguage.ESSL : SourceLanguage.GLSL,
    languageVersion: dialect.version,
    languageExtensions: [...dialect.requested].sort(),
  };
}
