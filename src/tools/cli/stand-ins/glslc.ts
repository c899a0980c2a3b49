// `spvkit-glslc`.

import { basename, extname } from 'node:path';
import { check } from '../../../base/checks.js';
import { SpvkitError } from '../../../base/error.js';
import { printable } from '../../../base/format.js';
import { counted } from '../../../base/words.js';
import { findStagePragma } from '../../../compiler/steps/stage-pragma.js';
import { reporting } from '../../../compiler/steps/translate.js';
import type { CompileResult, Diagnostic, Stage } from '../../../index.js';
import { ENVIRONMENTS, type Environment } from '../../../spirv/target.js';
import { hexWords } from '../../node/c-source.js';
import { escapeForMake, makeRule } from '../../node/depfile.js';
import { displayName, recording, SourceFiles, STANDARD_STREAM } from '../../node/files.js';
import { printTo } from '../../node/streams.js';
import type { Output } from '../../node/writing.js';
import { tuneForOneFile } from '../tuning.js';
import { complaintOf, messageOf, print, signature, stageOfEnding, writeAll } from './common.js';
import { describeFlags, NO_HLSL, readCommandLine, refuse } from './flag-table.js';
import { GlslcCall, glslcCommandLine, type Input } from './glslc-flags.js';
import { compileShader, type Shader, settingsFor } from './request.js';
import { expandResponseFiles } from './response-files.js';
import type { Tools } from './tools.js';

const WORDS_PER_LINE = 4;

function checkUsage(call: GlslcCall): void {
  const { inputs, output, depfile, ruleTarget, lists, preprocesses, printsRule, writesDepfile } = call;
  const isText = lists || preprocesses || printsRule;
  const namesRule = depfile !== undefined || ruleTarget !== undefined;
  check(inputs.length > 0, 'no input files');
  check(!(printsRule && writesDepfile), 'both -M (or -MM) and -MD are specified. Only one should be used at one time.');
  check(!namesRule || printsRule || writesDepfile, 'to generate dependencies you must specify either -M (-MM) or -MD');
  check(!isText || call.format === undefined, `cannot use -mfmt=${call.format} when the output is not a binary module`);
  if (inputs.length === 1) return;
  check(
    call.compilesEach || isText,
    'linking multiple files is not supported yet. Use -c to compile files individually.',
  );
  check(output === undefined, 'cannot specify -o when generating multiple output files');
  check(!namesRule, 'to specify dependency info file name or dependency info target, only one input file is allowed.');
}

/** What `-c` or `-S` calls the output. An ending stays only if it names a stage. */
function moduleName(path: string, { lists }: GlslcCall): string {
  const ending = extname(path);
  return `${basename(path, stageOfEnding(ending.slice(1)) ? '' : ending)}${lists ? '.spvasm' : '.spv'}`;
}

function missingStage(path: string): string {
  if (path === STANDARD_STREAM) return '-fshader-stage required when input is from standard input "-"';
  return extname(path) === '.glsl'
    ? '.glsl file encountered but no -fshader-stage specified ahead'
    : 'file not recognized: File format not recognized';
}

class Run {
  private readonly files: SourceFiles;
  private readonly counts = { warning: 0, error: 0 };
  /** Written at the end, when it is known what every shader includes. */
  private readonly outputs: Output[] = [];
  private hasFailed = false;

  constructor(
    private readonly call: GlslcCall,
    private readonly tools: () => Tools,
  ) {
    this.files = new SourceFiles(call.includeFolders);
  }

  /** Says whether all went well. */
  all(): boolean {
    const { inputs, hlslEntryPoint } = this.call;
    if (inputs.length === 1) tuneForOneFile(inputs[0].path);
    if (hlslEntryPoint !== 'main' && !this.call.hidesWarnings)
      printTo('stderr', "glslc: warning: -fentry-point is for HLSL, so the entry point stays 'main'\n");
    for (const input of inputs) this.attempt(() => this.one(input));
    this.attempt(() => writeAll(this.outputs));
    const counts = Object.entries(this.counts).flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : []));
    if (counts.length > 0) printTo('stderr', `${counts.join(' and ')} generated.\n`);
    return !this.hasFailed && this.counts.error === 0;
  }

  private attempt(step: () => void): void {
    try {
      step();
    } catch (failure) {
      complain(failure);
      this.hasFailed = true;
    }
  }

  private one(input: Input): void {
    const { call } = this;
    const { path } = input;
    if (extname(path) === '.hlsl' && !input.isGlsl) refuse(path, NO_HLSL);
    const read = new Set(path === STANDARD_STREAM ? [] : [path]);
    const content = this.translate(input, read);
    if (content === undefined) return;
    const name = moduleName(path, call);
    const rule = (target: string): string => makeRule(call.ruleTarget ?? escapeForMake(target), read);
    const usual = call.preprocesses ? STANDARD_STREAM : call.compilesEach || call.lists ? name : 'a.spv';
    const outputs: Output[] = call.printsRule
      ? [[call.depfile ?? call.output ?? STANDARD_STREAM, rule(name)]]
      : [[call.output ?? usual, content]];
    if (call.writesDepfile) outputs.push([call.depfile ?? `${call.output ?? name}.d`, rule(call.output ?? name)]);
    this.outputs.push(...outputs);
  }

  /** Undefined if there are errors. Adds the includes to `read`. */
  private translate(input: Input, read: Set<string>): Output[1] | undefined {
    const { call, files } = this;
    const { path } = input;
    const onlyPreprocesses = call.preprocesses || call.printsRule;
    const implied = input.stage ?? stageOfEnding(extname(path).slice(1));
    const include = recording(files.include, read);
    const shader: Shader = {
      fileName: displayName(path),
      source: files.read(path),
      stage: implied ?? 'vertex',
      include,
    };
    if (extname(path) === '.spvasm' && !input.isGlsl && !input.stage)
      return onlyPreprocesses ? '' : this.encode(this.assemble(shader));
    const pragma = input.stage ? null : this.stageInSource(shader);
    if (pragma === undefined) return undefined;
    const stage = pragma ?? implied;
    if (onlyPreprocesses) {
      const { result, diagnostics } = this.tools().preprocess({ ...shader, stage: stage ?? shader.stage }, call);
      return this.report(diagnostics) ? result : undefined;
    }
    if (!stage) throw new SpvkitError(`'${path}': ${missingStage(path)}`);
    return this.encode(compileShader({ ...shader, stage }, call, this.tools));
  }

  /** What `#pragma shader_stage` says: null if there is none, and undefined if there are errors. */
  private stageInSource(shader: Shader): Stage | null | undefined {
    if (!/shader_stage|include/.test(shader.source)) return null;
    const { result, diagnostics } = reporting(shader.fileName, (sources, reporter) =>
      findStagePragma(shader, settingsFor(shader, this.call), sources, reporter),
    );
    // The compile itself finds the warnings again.
    if (result === undefined) this.report(diagnostics);
    return result;
  }

  private assemble({ source, fileName }: Shader): CompileResult {
    const version = this.call.spirvVersion ?? this.call.vulkanVersion;
    const targetEnv = (Object.keys(ENVIRONMENTS) as Environment[]).find((name) => ENVIRONMENTS[name] === version);
    return this.tools().assemble(source, { fileName, targetEnv });
  }

  private encode({ spirv, diagnostics }: CompileResult): Output[1] | undefined {
    const { lists, format } = this.call;
    if (!this.report(diagnostics) || !spirv) return undefined;
    if (lists) return this.tools().disassemble(spirv);
    if (format === 'c') return `{${hexWords(spirv, WORDS_PER_LINE)}}\n`;
    return format === 'num' ? `${hexWords(spirv, WORDS_PER_LINE)}\n` : spirv;
  }

  /** Says whether none of them counts as an error. */
  private report(diagnostics: readonly Diagnostic[]): boolean {
    const { hidesWarnings, printsRule, failsOnWarnings } = this.call;
    const errors = this.counts.error;
    for (const diagnostic of diagnostics) {
      const { fileName = 'glslc', line } = diagnostic;
      if (diagnostic.severity !== 'error' && (hidesWarnings || printsRule)) continue;
      const severity = diagnostic.severity === 'error' || failsOnWarnings ? 'error' : 'warning';
      this.counts[severity]++;
      // glslc's messages have no semicolons. CMake scripts lean on that: to them one would split the text into a list.
      const message = messageOf(diagnostic).replaceAll("';'", 'a semicolon').replaceAll(';', ',');
      printTo('stderr', `${printable(fileName)}${line === undefined ? '' : `:${line}`}: ${severity}: ${message}\n`);
    }
    return this.counts.error === errors;
  }
}

function complain(failure: unknown): void {
  printTo('stderr', `glslc: error: ${complaintOf(failure)}\n`);
}

/** Returns the exit status. */
export function runGlslc(words: readonly string[], tools: () => Tools): number {
  const call = new GlslcCall();
  const line = glslcCommandLine(call);
  try {
    readCommandLine(expandResponseFiles(words), line);
    if (!call.asks) checkUsage(call);
  } catch (failure) {
    complain(failure);
    return 1;
  }
  if (call.asks === 'version') print(`shaderc v2026.3 compatible (${signature()})\n\nTarget: SPIR-V 1.0\n`);
  if (call.asks === 'help') {
    const usage = "Usage: spvkit-glslc [options] file...\n\nCompiles GLSL to SPIR-V, with glslc's command line.";
    print(
      `${usage} A file of '-' is standard input, and '@file' stands for the words in it.\n\n` +
        `${describeFlags(line.flags)}\nExample:\n  spvkit-glslc -O -MD blur.frag -o blur.spv\n`,
    );
  }
  call.stripsNames = call.optimize && !call.debug;
  return call.asks || new Run(call, tools).all() ? 0 : 1;
}
