// A whole compile, in any language. It needs GLSL's preprocessor, which a host that reads only WGSL should not load.
import { SpvkitError } from '../../base/error.js';
import { noteOmittedBindings } from '../emit/omitted-bindings.js';
import { type CompileOptions, type Settings, settingsFrom, stageOfFile } from '../options.js';
import { findStagePragma } from './stage-pragma.js';
import {
  type BackEnd,
  type CompileResult,
  emitModule,
  type FrontEnd,
  type FrontEnds,
  optimizing,
  reporting,
  translate,
} from './translate.js';

/** Includes are searched for the pragma only where the file's name gives no stage, so most shaders are read once. */
const mayNameStage = (source: string, { language, fileName }: Settings): boolean =>
  language === 'glsl' && (source.includes('shader_stage') || (!stageOfFile(fileName) && source.includes('include')));

/** `adapt` changes how the program is read and written, as debug information needs. */
export function compileWith(
  frontEnds: FrontEnds,
  source: string,
  options: CompileOptions,
  adapt?: (read: FrontEnd, emit: BackEnd) => [FrontEnd, BackEnd],
): CompileResult {
  if (typeof source !== 'string') throw new SpvkitError('the source must be a string');
  let settings = settingsFrom(options);
  if (options.stage === undefined && mayNameStage(source, settings)) {
    const { fileName } = settings;
    const { result: stage, diagnostics } = reporting(fileName, (sources, reporter) =>
      findStagePragma({ fileName, source }, settings, sources, reporter),
    );
    if (stage === undefined) return { diagnostics };
    if (stage) settings = { ...settings, stage };
  }
  const frontEnd = frontEnds(settings.language);
  const [read, write] = adapt?.(frontEnd, emitModule) ?? [frontEnd, optimizing(emitModule)];
  const noting: BackEnd = (program, ...rest) => noteOmittedBindings(write(program, ...rest), program);
  return translate(read, noting, source, settings);
}
