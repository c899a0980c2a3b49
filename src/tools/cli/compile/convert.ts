// `spvkit compile --to wgsl`, for a shader, a listing or a module.
import type { CompileOptions, CompileResult } from '../../../index.js';
import { toWgsl } from '../../../spirv/to-wgsl/index.js';
import type { CompileTask, Product } from '../../node/compile-task.js';
import { displayName, readInput } from '../../node/files.js';

/** Each is loaded only if the input needs it. */
interface Tools {
  compile(source: string, options: CompileOptions): CompileResult;
  assemble(text: string, fileName: string): CompileResult;
  optimize(spirv: Uint32Array): Uint32Array;
}

function moduleOf(
  { input, options }: CompileTask,
  given: CompileOptions,
  { compile, assemble, optimize }: Tools,
): CompileResult {
  const found = readInput(input, options.language !== undefined || options.stage !== undefined);
  // With its lines, so that a refusal can name one. The entry point is chosen later, for every kind of input.
  if (found.kind === 'shader')
    return compile(found.text, { ...given, entryPoint: undefined, debug: true, debugInfo: false });
  const { spirv, diagnostics } =
    found.kind === 'module' ? { spirv: found.words, diagnostics: [] } : assemble(found.text, displayName(input));
  return { spirv: spirv && options.optimize ? optimize(spirv) : spirv, diagnostics };
}

export function convertFile(task: CompileTask, given: CompileOptions, tools: Tools): Product {
  const { spirv, diagnostics } = moduleOf(task, given, tools);
  if (!spirv) return { diagnostics };
  const {
    wgsl,
    diagnostics: found,
    ...description
  } = toWgsl(spirv, { ...task.wgsl, entryPoint: task.options.entryPoint });
  const placed = found.map((diagnostic) => ({ fileName: displayName(task.input), ...diagnostic }));
  return {
    content: wgsl,
    diagnostics: [...diagnostics, ...placed],
    description: wgsl === undefined ? undefined : description,
  };
}
