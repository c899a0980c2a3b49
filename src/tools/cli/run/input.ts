import { compile, frontEnds } from '../../../compiler/compile.js';
import { compileWith } from '../../../compiler/steps/compile-with.js';
import { raiseVersion } from '../../../engine/raise-version.js';
import type { Binding, CompileOptions, CompileResult, SpecValues } from '../../../index.js';
import { reflect } from '../../../spirv/reflect/index.js';
import { assemble } from '../../../spirv/text/assemble.js';
import { displayName, readInput, SourceFiles } from '../../node/files.js';
import type { SourceFlags } from '../flags.js';

function readListing(text: string, fileName: string): CompileResult {
  const { spirv, diagnostics } = assemble(text, { fileName });
  const raised = spirv && raiseVersion(spirv, fileName);
  return { spirv: raised?.spirv, diagnostics: [...diagnostics, ...(raised?.diagnostics ?? [])] };
}

/** Compiles again with every binding kept, to learn the types of those that the kernel's own module omits. */
function declaredBindings(source: string, options: CompileOptions, spec: SpecValues | undefined): Binding[] {
  const { spirv } = compileWith(frontEnds, source, options, (read, emit) => [
    read,
    (program, ...rest) =>
      emit(
        { ...program, keptVariables: program.resources?.filter(({ binding }) => binding && !binding.inHeap) },
        ...rest,
      ),
  ]);
  return spirv ? reflect(spirv, { spec }).bindings : [];
}

/** A binary, a listing, or a shader, which is compiled with its lines so that errors can name them. */
export function readKernel(
  path: string,
  flags: SourceFlags & { entryPoint?: string; spec?: SpecValues; coverage?: string },
): CompileResult & { declared?: () => Binding[] } {
  const { define: defines, includeDir = [], targetEnv, language, entryPoint, autoMap } = flags;
  const [input, fileName] = [readInput(path, language !== undefined), displayName(path)];
  if (input.kind === 'module') return raiseVersion(input.words, fileName);
  const { text } = input;
  if (input.kind === 'listing') return readListing(text, fileName);
  const { include } = new SourceFiles(includeDir);
  const onlyEntryPoint = /wgsl$/i.test(language ?? path) ? entryPoint : undefined;
  const options = {
    fileName,
    defines,
    include,
    targetEnv,
    language,
    autoMap,
    entryPoint: onlyEntryPoint,
    debug: true,
    keepUncalled: flags.coverage !== undefined,
  };
  return { ...compile(text, options), declared: () => declaredBindings(text, options, flags.spec) };
}
