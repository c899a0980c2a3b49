// WGSL as WebGPU compiles it: a module is checked first, and each entry point is emitted when a pipeline asks for it.
import { type Diagnostic, isError } from '../base/diagnostics.js';
import type { SourceMap } from '../base/source.js';
import { encodeModule } from '../spirv/binary.js';
import { type CompileOptions, type Settings, settingsFrom } from './options.js';
import { type CompileResult, emitModule, reporting, translate } from './steps/translate.js';
import type { Context } from './wgsl/check/context.js';
import { checkWgsl, readWgsl } from './wgsl/index.js';
import { interfaceOf, type ModuleInterface } from './wgsl/interface.js';
import { link } from './wgsl/link/program.js';

interface Checked {
  readonly context: Context;
  readonly sources: SourceMap;
}

export class WgslModule {
  readonly interface: ModuleInterface;
  /** The emitter leaves its ids in the tree, so this serves one entry point. For any other, the text is read again. */
  private unspent: Checked | undefined;

  private constructor(
    private readonly source: string,
    private readonly settings: Settings,
    checked: Checked,
  ) {
    this.interface = interfaceOf(checked.context);
    this.unspent = checked;
  }

  /** There is a module exactly when no diagnostic is an error. */
  static check(source: string, options: CompileOptions): { module?: WgslModule; diagnostics: Diagnostic[] } {
    const settings = { ...settingsFrom({ ...options, language: 'wgsl' }), isForWebGpu: true };
    const { fileName } = settings;
    const { result, diagnostics } = reporting(fileName, (sources, reporter) => {
      const context = checkWgsl({ fileName, source }, settings, sources, reporter);
      return context ? new WgslModule(source, settings, { context, sources }) : undefined;
    });
    return { module: result, diagnostics: [...diagnostics] };
  }

  /** This fails only at a limit of the compiler. */
  emit(entryPoint: string): CompileResult {
    const { source, settings, unspent } = this;
    if (!unspent) return translate(readWgsl, emitModule, source, { ...settings, entryPoint });
    this.unspent = undefined;
    const { context, sources } = unspent;
    const { result: spirv, diagnostics } = reporting(settings.fileName, () =>
      encodeModule(emitModule(link(context, entryPoint), settings, sources, context.reporter)),
    );
    diagnostics.push(...context.reporter.diagnostics);
    return diagnostics.some(isError) ? { diagnostics } : { spirv, diagnostics };
  }
}
