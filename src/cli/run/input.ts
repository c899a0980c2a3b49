import { compile } from '../../compile.js';
import { raiseVersion } from '../../engine/raise-version.js';
import type { CompileResult } from '../../index.js';
import { decodeText, displayName, readBytes, readWords, SourceFiles } from '../../node/files.js';
import { hasMagic } from '../../spirv/binary.js';
import { assemble } from '../../text/assemble.js';
import type { SourceFlags } from '../flags.js';

/** The memory model's line, which every listing has in either dialect. */
const LISTING = /^\W*(Op)?MemoryModel\s+\w+\s+\w+/m;

function readListing(text: string, fileName: string): CompileResult {
  const { spirv, diagnostics } = assemble(text, { fileName });
  const raised = spirv && raiseVersion(spirv, fileName);
  return { spirv: raised?.spirv, diagnostics: [...diagnostics, ...(raised?.diagnostics ?? [])] };
}

/** A binary, a listing, or a shader, which is compiled with its lines so that errors can name them. Clamping would hide WGSL's overruns. */
export function readKernel(
  path: string,
  flags: SourceFlags & { entryPoint?: string },
  clampIndices: boolean,
): CompileResult {
  const bytes = readBytes(path);
  if (path.endsWith('.spv') || hasMagic(new Uint32Array(bytes.buffer, 0, bytes.length >> 2)))
    return raiseVersion(readWords(path, bytes), displayName(path));
  const { define: defines, includeDir = [], targetEnv, language, entryPoint, autoMap } = flags;
  const [text, fileName] = [decodeText(path, bytes), displayName(path)];
  const isShader = language !== undefined || /\.(comp|glsl|wgsl)$/i.test(path);
  if (path.endsWith('.spvasm') || (!isShader && LISTING.test(text))) return readListing(text, fileName);
  const { include } = new SourceFiles(includeDir);
  const onlyEntryPoint = /wgsl$/i.test(language ?? path) ? entryPoint : undefined;
  return compile(text, {
    fileName,
    defines,
    include,
    targetEnv,
    language,
    autoMap,
    clampIndices,
    entryPoint: onlyEntryPoint,
    debug: true,
  });
}
