import { check } from '../../../base/checks.js';
import { SpvkitError } from '../../../base/error.js';
import { stageOfPragma } from '../../../compiler/steps/stage-pragma.js';
import type { Stage } from '../../../index.js';
import type { ResourceKind } from './bindings.js';
import { isBase, stageOfEnding, versionOf, versionOperands } from './common.js';
import { type CommandLine, type Flag, NO_HLSL, NO_OPENGL, refuse } from './flag-table.js';
import { Request } from './request.js';

export interface Input {
  readonly path: string;
  /** As the flags before it have them. */
  readonly stage: Stage | undefined;
  readonly isGlsl: boolean;
}

/** What glslc's command line says. */
export class GlslcCall extends Request {
  readonly inputs: Input[] = [];
  stage: Stage | undefined = undefined;
  isGlsl = false;
  output: string | undefined = undefined;
  /** Without any of the next four, the one input becomes `a.spv`. */
  compilesEach = false;
  lists = false;
  preprocesses = false;
  printsRule = false;
  writesDepfile = false;
  depfile: string | undefined = undefined;
  ruleTarget: string | undefined = undefined;
  format: string | undefined = undefined;
  hlslEntryPoint = 'main';
  hidesWarnings = false;
  failsOnWarnings = false;
  asks: 'help' | 'version' | undefined = undefined;
}

const stageOfFlag = (name: string): Stage | undefined => stageOfPragma(name) ?? stageOfEnding(name);

function valid<Value>(value: Value | undefined, text: string, word: string): Value {
  if (value === undefined) throw new SpvkitError(`invalid value '${text}' in '${word}'`);
  return value;
}

const isIdBound = (text: string): boolean => /^(\d+|0x[\da-f]+)$/i.test(text) && Number(text) < 2 ** 32;

function baseFlag(call: GlslcCall, kind: ResourceKind, what: string, names: readonly string[] = [kind]): Flag {
  return [
    names.map((name) => `-f${name}-binding-base [stage] <n>`).join(', '),
    `count the bindings of ${what} from n`,
    (_, word, rest) => {
      const stage = stageOfFlag(rest[0] ?? '');
      const [base] = rest.splice(0, stage ? 2 : 1).slice(stage ? 1 : 0);
      check(base !== undefined, `Option ${word} requires at least one argument`);
      check(isBase(base), `invalid offset value ${base} for ${word}`);
      call.bases.push({ kind, stage, base: Number(base) });
    },
  ];
}

function flagsOf(call: GlslcCall): Flag[] {
  const set = (fields: Partial<GlslcCall>): GlslcCall => Object.assign(call, fields);
  const define = (macro: string, word: string): void => {
    check(!macro.startsWith('GL_'), `names beginning with 'GL_' cannot be defined: ${word}`);
    call.define(macro);
  };
  const setStage = (name: string): void => {
    call.stage = stageOfFlag(name);
    check(call.stage !== undefined, `stage not recognized: '${name}'`);
  };
  const setLanguage = (name: string): void => {
    if (name === 'hlsl') refuse('-x hlsl', NO_HLSL);
    check(name === 'glsl', `language not recognized: '${name}'`);
    call.isGlsl = true;
  };
  const setTarget = (name: string, word: string): void => {
    if (name.startsWith('opengl')) refuse(word, NO_OPENGL);
    const version = name.startsWith('vulkan') ? versionOf(name === 'vulkan' ? 'vulkan1.0' : name) : undefined;
    call.vulkanVersion = valid(version, name, word);
  };
  // biome-ignore format: a table
  return [
    ['-c', 'compile each input to NAME.spv', () => set({ compilesEach: true })],
    ['-S', 'write SPIR-V assembly, to NAME.spvasm', () => set({ lists: true })],
    ['-E', 'only preprocess, to standard output', () => set({ preprocesses: true })],
    ['-o <file>, -o<file>', "write here; '-' is standard output", (output) => set({ output })],
    ['-D<macro[=value]>', 'define a macro', define],
    ['-I <folder>, -I<folder>', 'look here for includes', (folder) => call.includeFolders.push(folder)],
    ['-O, -Os', 'optimise, and without -g remove names', () => set({ optimize: true })],
    ['-O0', 'do not optimise', () => set({ optimize: false })],
    ['-g', 'put the source and its lines in the module', () => set({ debug: true })],
    ['-w', 'show no warnings', () => set({ hidesWarnings: true })],
    ['-Werror', 'treat warnings as errors', () => set({ failsOnWarnings: true })],
    ['-x <language>, -x<language>', 'the inputs that follow are glsl', setLanguage],
    ['-std=<version>', 'in place of #version, such as 450 or 310es',
      (text, word) => set({ forcedVersion: valid(versionOperands(text), text, word) })],
    ['-fshader-stage=<stage>', 'the stage of the inputs that follow', setStage],
    ['-fentry-point=<name>', "names an HLSL entry point; GLSL's is always main",
      (hlslEntryPoint) => set({ hlslEntryPoint })],
    ['-fauto-bind-uniforms', 'give a binding to each resource that has none', () => set({ autoBind: true })],
    ['-fauto-map-locations', 'give a location to each input and output that has none', () => set({ autoLocate: true })],
    ['-fauto-combined-image-sampler', 'make each texture a combined sampler, and remove samplers',
      () => set({ combinesSamplers: true })],
    ['-fpreserve-bindings', 'with -O, keep the bindings that the shader does not use',
      () => set({ preservesBindings: true })],
    ['-fmax-id-bound=<n>', 'changes nothing, since the optimiser needs no room for ids',
      (text, word) => valid(isIdBound(text) || undefined, text, word)],
    ['-fnan-clamp', 'min, max and clamp favour an operand that is not NaN', () => set({ clampsNans: true })],
    baseFlag(call, 'ubo', 'uniform buffers', ['ubo', 'cbuffer']),
    baseFlag(call, 'ssbo', 'storage buffers'),
    baseFlag(call, 'image', 'images'),
    baseFlag(call, 'texture', 'textures'),
    baseFlag(call, 'sampler', 'samplers'),
    ['--target-env=<target>', 'vulkan1.0 (the default) to vulkan1.4', setTarget],
    ['--target-spv=<version>', "spv1.0 to spv1.6, in place of the target's newest",
      (text, word) => set({ spirvVersion: valid(text.startsWith('spv') ? versionOf(text) : undefined, text, word) })],
    ['-mfmt=<format>', 'bin, c (an initialiser list) or num (a list of numbers)',
      (text, word) => set({ format: valid(/^(bin|c|num)$/.exec(text)?.[0], text, word) })],
    ['-M, -MM', 'only write a Make rule, to standard output', () => set({ printsRule: true })],
    ['-MD', 'write a Make rule too, to OUTPUT.d', () => set({ writesDepfile: true })],
    ['-MF <file>, -MF<file>', 'write the rule here', (depfile) => set({ depfile })],
    ['-MT <target>, -MT<target>', "the rule's target", (ruleTarget) => set({ ruleTarget })],
    ['--version', 'print the version', () => set({ asks: 'version' })],
    ['-h, --help', 'print this', () => set({ asks: 'help' })],
  ];
}

export function glslcCommandLine(call: GlslcCall): CommandLine {
  return {
    flags: flagsOf(call),
    refused: [
      [/^-f(hlsl|uav-binding-base$|resource-set-binding$)/, NO_HLSL],
      [/^(-flimit|--show-limits$)/, "spvkit leaves a device's limits to the device"],
      [/^-finvert-y$/, 'negate gl_Position.y in the shader, or give the viewport a negative height'],
    ],
    addInput: (path) => call.inputs.push({ path, stage: call.stage, isGlsl: call.isGlsl }),
    unknown: (word) => `${word.startsWith('--') ? 'unsupported option' : 'unknown argument'}: '${word}'`,
    missing: (flag) => `argument to '${flag}' is missing (expected 1 value)`,
  };
}
