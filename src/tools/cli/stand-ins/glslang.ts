// `spvkit-glslang`.

import { resolve } from 'node:path';
import { check } from '../../../base/checks.js';
import { isError } from '../../../base/diagnostics.js';
import { printable } from '../../../base/format.js';
import { STAGE_OF_ENDING } from '../../../compiler/options.js';
import type { CompileResult, Diagnostic, IncludeResolver } from '../../../index.js';
import { oldestTargetWith, type TargetEnv } from '../../../spirv/target.js';
import { hexWords } from '../../node/c-source.js';
import { escapeForMake, makeRule } from '../../node/depfile.js';
import { recording, SourceFiles, STANDARD_STREAM } from '../../node/files.js';
import { printTo } from '../../node/streams.js';
import type { Output } from '../../node/writing.js';
import { tuneForOneFile } from '../tuning.js';
import { complaintOf, messageOf, print, signature, stageOfEnding, writeAll } from './common.js';
import { describeFlags, NO_HLSL, readCommandLine, refuse } from './flag-table.js';
import { GlslangCall, glslangCommandLine } from './glslang-flags.js';
import { compileShader, type Shader } from './request.js';
import { expandResponseFiles } from './response-files.js';
import type { Tools } from './tools.js';

const enum Status {
  Success,
  WrongCall,
  CompileError,
  LinkError,
}

/** Of the glslang whose command line this is. Builds compare it with the oldest that they can use. */
const GLSLANG_VERSION = '11:16.6.0';
const WORDS_PER_LINE = 8;

/** What glslang finds only when it links. */
const isLinkError = ({ message }: Diagnostic): boolean => /has no 'main'|has no body$|recursive/.test(message);

function checkUsage({
  inputs,
  stage,
  readsStandardInput,
  isForVulkan,
  preprocesses,
  output,
  depfile,
}: GlslangCall): void {
  check(!readsStandardInput || stage !== undefined, 'must provide -S when --stdin is given');
  check(!readsStandardInput || inputs.length === 0, 'cannot read both files and --stdin');
  check(readsStandardInput || inputs.length > 0, 'no input files');
  check(!(preprocesses && isForVulkan), "can't use -E when linking is selected");
  check(isForVulkan || (output ?? depfile) === undefined, 'no binary generation requested (e.g., -V)');
  check(isForVulkan || preprocesses, "checking a shader by OpenGL's rules is not supported: add -V for Vulkan's");
  check(output === undefined || inputs.length < 2, '-o can take the module of only one shader');
}

/** glslang also looks beside the files that led to the includer. */
function includeThroughIncluders(files: SourceFiles): IncludeResolver {
  const includerOf = new Map<string, string>();
  return (name, includer, isAngled) => {
    const tried = new Set<string>();
    for (let from: string | undefined = includer; from !== undefined && !tried.has(from); from = includerOf.get(from)) {
      tried.add(from);
      const found = files.include(name, from, isAngled);
      if (found) includerOf.set(found.fileName, includer);
      if (found) return found;
    }
    return undefined;
  };
}

/** Adds the names of the files to `read`, and later those of their includes. */
function openShaders(call: GlslangCall, read: Set<string>): Shader[] {
  const files = new SourceFiles(call.includeFolders);
  const include = recording(includeThroughIncluders(files), read);
  return (call.readsStandardInput ? [STANDARD_STREAM] : call.inputs).map((path) => {
    if (path.endsWith('.hlsl')) refuse(path, NO_HLSL);
    const stage = call.stage ?? stageOfEnding(/\.(\w+?)(\.glsl)?$/.exec(path)?.[1] ?? '');
    check(stage !== undefined, `${path}: the name does not end in a stage, so give one with -S`);
    if (path !== STANDARD_STREAM) read.add(path);
    return { fileName: path === STANDARD_STREAM ? 'stdin' : path, source: files.read(path), stage, include };
  });
}

function report(call: GlslangCall, diagnostics: readonly Diagnostic[]): void {
  const shown = diagnostics.filter((diagnostic) => isError(diagnostic) || !call.hidesWarnings);
  if (call.isSilent || shown.length === 0) return;
  const lines = shown.map((diagnostic) => {
    const { fileName = '', line, column } = diagnostic;
    const file = printable(call.showsAbsolutePaths ? resolve(fileName) : fileName);
    const place = line === undefined ? '' : `${file}:${line}:${call.showsColumns ? `${column}:` : ''} `;
    return `${isError(diagnostic) ? 'ERROR' : 'WARNING'}: ${place}${messageOf(diagnostic)}\n`;
  });
  const errors = shown.filter(isError).length;
  if (errors > 0) lines.push(`ERROR: ${errors} compilation errors.  No code generated.\n\n`);
  printTo('stderr', `${lines.join('')}\n`);
}

function preprocess(call: GlslangCall, shaders: readonly Shader[], tools: () => Tools): Status {
  let status = Status.Success;
  for (const shader of shaders) {
    const { result, diagnostics } = tools().preprocess(shader, call);
    report(call, diagnostics);
    if (result === undefined) status = Status.CompileError;
    else print(`${result}\n`);
  }
  return status;
}

function compile(call: GlslangCall, shader: Shader, tools: () => Tools): CompileResult {
  if (!call.isQuiet && !call.isSilent) printTo('stderr', `${printable(shader.fileName)}\n`);
  const { spirv, diagnostics } = compileShader(shader, call, tools);
  if (spirv && call.validates) {
    const targetEnv = oldestTargetWith(Math.max(call.vulkanVersion, call.spirvVersion ?? 0)) as TargetEnv;
    diagnostics.push(...tools().validate(spirv, { targetEnv, scalarBlockLayout: true }).filter(isError));
  }
  report(call, diagnostics);
  return { spirv, diagnostics };
}

function encode({ variable, writesHex }: GlslangCall, spirv: Uint32Array): Output[1] {
  if (variable === undefined && !writesHex) return spirv;
  const words = `${hexWords(spirv, WORDS_PER_LINE, '\t')}\n`;
  const body = variable === undefined ? words : `\t #pragma once\nconst uint32_t ${variable}[] = {\n${words}};\n`;
  return `\t// ${signature()}\n${body}`;
}

function build(call: GlslangCall, shaders: readonly Shader[], read: Set<string>, tools: () => Tools): Status {
  const endings = Object.entries(STAGE_OF_ENDING);
  const paths = shaders.map(({ stage }) => call.output ?? `${endings.find(([, each]) => each === stage)?.[0]}.spv`);
  check(new Set(paths).size === paths.length, 'linking several files of one stage is not supported: use #include');
  const results = shaders.map((shader) => compile(call, shader, tools));
  const errors = results.flatMap(({ diagnostics }) => diagnostics.filter(isError));
  if (errors.length > 0) {
    print('SPIR-V is not generated for failed compile or link\n');
    return errors.every(isLinkError) ? Status.LinkError : Status.CompileError;
  }
  const modules = results.flatMap(({ spirv }) => (spirv ? [spirv] : []));
  const outputs = modules.map((spirv, i): Output => [paths[i], encode(call, spirv)]);
  if (call.depfile !== undefined)
    outputs.push([call.depfile, paths.map((path) => makeRule(escapeForMake(path), read)).join('')]);
  writeAll(outputs);
  for (const spirv of modules) {
    if (call.printsAssembly) print(tools().disassemble(spirv));
    if (call.printsListing) print(tools().disassemble(spirv, { dialect: 'glslang' }));
  }
  return Status.Success;
}

function settleEntryPoint(call: GlslangCall): void {
  const { entryPointName, renamesEntryPoint } = call;
  check(!renamesEntryPoint || entryPointName !== undefined, '--sep needs a new name from -e');
  if (renamesEntryPoint) call.entryPoint = entryPointName ?? 'main';
  else if ((entryPointName ?? 'main') !== 'main')
    report(call, [{ severity: 'warning', message: `-e ${entryPointName} renames 'main' only with '--sep main'` }]);
}

function run(words: readonly string[], tools: () => Tools): Status {
  const call = new GlslangCall();
  const line = glslangCommandLine(call);
  readCommandLine(expandResponseFiles(words), line);
  if (call.asks === 'version') print(`Glslang Version: ${GLSLANG_VERSION}\nStand-in Version: ${signature()}\n`);
  if (call.asks === 'bare version') print(`${GLSLANG_VERSION}\n`);
  if (call.asks === 'help' || words.length === 0) {
    const usage =
      "Usage: spvkit-glslang [option]... [file]...\n\nCompiles GLSL to SPIR-V, with glslang's command line.";
    print(
      `${usage} '@file' stands for the words in the file.\n\n${describeFlags(line.flags)}\nExample:\n` +
        '  spvkit-glslang -V blur.frag -o blur.spv\n',
    );
  }
  if (call.asks || words.length === 0) return call.asks ? Status.Success : Status.WrongCall;
  checkUsage(call);
  settleEntryPoint(call);
  // glslang cannot preprocess for Vulkan.
  if (call.preprocesses && !call.defines.has('VULKAN')) call.undefines.add('VULKAN');
  call.preamble = Array.from(call.undefines, (name) => `#undef ${name}\n`).join('') + call.preamble;
  if (call.inputs.length === 1) tuneForOneFile(call.inputs[0]);
  const read = new Set<string>();
  const shaders = openShaders(call, read);
  return call.preprocesses ? preprocess(call, shaders, tools) : build(call, shaders, read, tools);
}

/** Returns the exit status. */
export function runGlslang(words: readonly string[], tools: () => Tools): number {
  try {
    return run(words, tools);
  } catch (failure) {
    printTo('stderr', `glslang: Error: ${complaintOf(failure)} (use -h for usage)\n`);
    return Status.WrongCall;
  }
}
