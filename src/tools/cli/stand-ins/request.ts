// What both stand-ins ask of the compiler.
import type { Reporter } from '../../../base/diagnostics.js';
import type { WithDebugInfo } from '../../../compiler/debug-info/index.js';
import { readAsGlslang } from '../../../compiler/glsl/as-glslang.js';
import { checkDefine, type Settings, settingsFrom } from '../../../compiler/options.js';
import type { Variable } from '../../../compiler/semantics/program.js';
import { type BackEnd, emitModule, optimizing, translate } from '../../../compiler/steps/translate.js';
import type { CompileResult, IncludeResolver, Stage } from '../../../index.js';
import type { Module } from '../../../spirv/module.js';
import { stripDebug } from '../../../spirv/optimize/passes/debug.js';
import { Version } from '../../../spirv/target.js';
import { type BindingBase, placeResources } from './bindings.js';
import { clampNans, renameEntryPoint } from './edits.js';
import type { Tools } from './tools.js';

/** The flags that hold for every shader of a run. */
export class Request {
  readonly defines = new Map<string, string>();
  readonly includeFolders: string[] = [];
  preamble = '';
  forcedVersion: string | undefined = undefined;
  vulkanVersion = Version.V1_0;
  /** In place of the newest that `vulkanVersion` takes. */
  spirvVersion: Version | undefined = undefined;
  optimize = false;
  debug = false;
  debugInfo = false;
  stripsNames = false;
  autoBind = false;
  autoLocate = false;
  preservesBindings = false;
  keepUncalled = false;
  clampsNans = false;
  combinesSamplers = false;
  entryPoint = 'main';
  readonly bases: BindingBase[] = [];

  /** Takes `NAME` or `NAME=VALUE`. In both originals, a name alone is defined as nothing, and not as 1. */
  define(text: string): void {
    const [name, ...value] = text.split('=');
    checkDefine(name, value.join('='));
    this.defines.set(name, value.join('='));
  }
}

export interface Shader {
  readonly fileName: string;
  readonly source: string;
  readonly stage: Stage;
  readonly include: IncludeResolver;
}

export function settingsFor({ fileName, stage, include }: Shader, request: Request): Settings {
  const { preamble, forcedVersion, optimize, debug, keepUncalled, autoBind } = request;
  const defines = Object.fromEntries(request.defines);
  return {
    ...settingsFrom({ fileName, language: 'glsl', stage, defines, include, optimize, debug, keepUncalled }),
    version: request.spirvVersion ?? request.vulkanVersion,
    autoMap: request.autoLocate,
    autoBind,
    preamble,
    forcedVersion,
  };
}

export interface Extras {
  readonly withDebugInfo: WithDebugInfo;
  readonly combineSamplers: (module: Module, reporter: Reporter) => void;
}

/** `extras` must be there if the request needs them. */
export function compileRequest(shader: Shader, request: Request, extras?: Extras): CompileResult {
  const bases = request.bases.filter(({ stage = shader.stage }) => stage === shader.stage);
  const keepsUnused = ({ binding }: Variable): boolean =>
    !request.optimize || (request.preservesBindings && binding !== null);
  const readGlsl = readAsGlslang(keepsUnused);
  const emit: BackEnd = (program, settings, sources, reporter) => {
    const module = emitModule(program, settings, sources, reporter);
    if (request.autoBind || bases.length > 0) placeResources(module, program.resources ?? [], bases);
    if (request.combinesSamplers) extras?.combineSamplers(module, reporter);
    if (request.clampsNans) clampNans(module);
    if (request.entryPoint !== 'main') renameEntryPoint(module, request.entryPoint);
    return request.stripsNames ? stripDebug(module) : module;
  };
  const [read, write] =
    extras && request.debugInfo ? extras.withDebugInfo(readGlsl, emit) : [readGlsl, optimizing(emit)];
  return translate(read, write, shader.source, {
    ...settingsFor(shader, request),
    leavesBindings: true,
    preservesBindings: request.preservesBindings,
  });
}

export function compileShader(shader: Shader, request: Request, tools: () => Tools): CompileResult {
  const needsExtras = request.debugInfo || request.combinesSamplers;
  return needsExtras ? tools().compile(shader, request) : compileRequest(shader, request);
}
