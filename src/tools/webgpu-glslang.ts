// `spvkit/glslang`: the interface of the package `@webgpu/glslang`.
import { checkChoice } from '../base/checks.js';
import type { Diagnostic } from '../base/diagnostics.js';
import { formatDiagnostics } from '../base/format.js';
import { BOOLEAN, checkKind, STRING } from '../base/option-table.js';
import { readAsGlslang } from '../compiler/glsl/as-glslang.js';
import { STAGES, type Stage, settingsFrom } from '../compiler/options.js';
import { emitModule, translate } from '../compiler/steps/translate.js';
import { ENVIRONMENTS } from '../spirv/target.js';

export type ShaderStage = Stage;
export type SpirvVersion = '1.0' | '1.1' | '1.2' | '1.3' | '1.4' | '1.5' | '1.6';

export interface ResultZeroCopy {
  readonly data: Uint32Array;
  /** Does nothing, since `data` is an ordinary array. */
  free(): void;
}

type Arguments = [glsl: string, stage: ShaderStage, debug?: boolean, spirvVersion?: SpirvVersion];

export interface Glslang {
  /** Throws a `CompileError` for a mistake in the shader. The version is 1.0 by default. */
  compileGLSL(...input: Arguments): Uint32Array;
  compileGLSLZeroCopy(...input: Arguments): ResultZeroCopy;
}

export class CompileError extends Error {
  constructor(readonly diagnostics: Diagnostic[]) {
    super(`GLSL compilation failed\n${formatDiagnostics(diagnostics).trimEnd()}`);
  }
}

const VERSIONS: readonly SpirvVersion[] = ['1.0', '1.1', '1.2', '1.3', '1.4', '1.5', '1.6'];

function compileGLSL(...[glsl, stage, debug = false, spirvVersion]: Arguments): Uint32Array {
  const version = spirvVersion || '1.0';
  checkKind('the source', glsl, STRING);
  checkKind('gen_debug', debug, BOOLEAN);
  checkChoice('shader_stage', stage, STAGES);
  checkChoice('spirv_version', version, VERSIONS);
  const settings = { ...settingsFrom({ stage, debug }), version: ENVIRONMENTS[`spv${version}`] };
  const { spirv, diagnostics } = translate(
    readAsGlslang(() => true),
    emitModule,
    glsl,
    settings,
  );
  if (!spirv) throw new CompileError(diagnostics);
  return spirv;
}

/** The original's web builds give a promise, and its Node build the compiler itself. This is both. */
export default function load(): Promise<Glslang> & Glslang {
  const glslang: Glslang = {
    compileGLSL,
    compileGLSLZeroCopy: (...input) => ({ data: compileGLSL(...input), free() {} }),
  };
  return Object.assign(Promise.resolve(glslang), glslang);
}
