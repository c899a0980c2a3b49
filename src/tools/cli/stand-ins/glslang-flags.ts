import { check } from '../../../base/checks.js';
import { checkDefine, STAGE_OF_ENDING } from '../../../compiler/options.js';
import type { Stage } from '../../../index.js';
import { checkVariableName } from '../../node/c-source.js';
import type { ResourceKind } from './bindings.js';
import { isBase, stageOfEnding, versionOf, versionOperands } from './common.js';
import { type CommandLine, type Flag, NO_HLSL, NO_OPENGL, refuse } from './flag-table.js';
import { Request } from './request.js';

/** What glslang's command line says. */
export class GlslangCall extends Request {
  readonly inputs: string[] = [];
  readonly undefines = new Set<string>();
  stage: Stage | undefined = undefined;
  readsStandardInput = false;
  output: string | undefined = undefined;
  depfile: string | undefined = undefined;
  isForVulkan = false;
  preprocesses = false;
  printsListing = false;
  printsAssembly = false;
  validates = false;
  writesHex = false;
  variable: string | undefined = undefined;
  /** `-e` takes effect only with `--sep`. */
  entryPointName: string | undefined = undefined;
  renamesEntryPoint = false;
  isQuiet = false;
  isSilent = false;
  hidesWarnings = false;
  showsColumns = false;
  showsAbsolutePaths = false;
  asks: 'help' | 'version' | 'bare version' | undefined = undefined;
}

function shiftFlag(call: GlslangCall, kind: ResourceKind, short: string, what: string, more: string[] = []): Flag {
  return [
    [`--${short} [stage] <n> [set]...`, `--shift-${kind}-binding`, `--shift-${kind}-bindings`, ...more].join(', '),
    `count the bindings of ${what} from n`,
    (_, word, rest) => {
      const stage = stageOfEnding(rest[0] ?? '');
      if (stage) rest.shift();
      check(isBase(rest[0]), `${word} needs a number`);
      if (!isBase(rest[1])) call.bases.push({ kind, stage, base: Number(rest.shift()) });
      else
        while (isBase(rest[0]) && isBase(rest[1]))
          call.bases.push({ kind, stage, base: Number(rest.shift()), set: Number(rest.shift()) });
    },
  ];
}

function flagsOf(call: GlslangCall): Flag[] {
  const set = (fields: Partial<GlslangCall>): GlslangCall => Object.assign(call, fields);
  const define = (macro: string): void => {
    call.define(macro);
    call.undefines.delete(macro.split('=')[0]);
  };
  const undefine = (name: string): void => {
    checkDefine(name, '');
    call.undefines.add(name);
  };
  const setStage = (ending: string): void => {
    call.stage = stageOfEnding(ending);
    check(call.stage !== undefined, `-S ${ending}: the stage can be ${Object.keys(STAGE_OF_ENDING).join(', ')}`);
  };
  const setClient = (name: string): void => {
    if (name.startsWith('opengl')) refuse(`--client ${name}`, NO_OPENGL);
    check(name === 'vulkan100', `--client ${name}: expected vulkan100`);
    call.isForVulkan = true;
  };
  const setTarget = (name: string): void => {
    if (name === 'opengl') refuse('--target-env opengl', NO_OPENGL);
    const version = name.startsWith('spv') ? undefined : versionOf(name.replace('spirv', 'spv'));
    check(version !== undefined, `--target-env ${name}: expected vulkan1.0 to vulkan1.4, or spirv1.0 to spirv1.6`);
    set(name.startsWith('spirv') ? { spirvVersion: version } : { vulkanVersion: version, isForVulkan: true });
  };
  const setVersion = (text: string): void => {
    call.forcedVersion = versionOperands(text);
    check(call.forcedVersion !== undefined, `--glsl-version ${text}: expected a version such as 450 or 310es`);
  };
  const setSourceEntryPoint = (name: string, word: string): void => {
    if (name !== 'main') refuse(`${word} ${name}`, "the entry point in GLSL source is 'main'");
    call.renamesEntryPoint = true;
  };
  // biome-ignore format: a table
  return [
    ['-V, -V100', 'compile for Vulkan, to STAGE.spv', () => set({ isForVulkan: true })],
    ['--client <vulkan100>', 'the same as -V', setClient],
    ['--target-env <target>', 'vulkan1.0 (the default) to vulkan1.4, which imply -V; or spirv1.0 to spirv1.6',
      setTarget],
    ['-H', "print the module in glslang's form; implies -V", () => set({ isForVulkan: true, printsListing: true })],
    ['--spirv-dis', 'print the module as spirv-dis does', () => set({ printsAssembly: true })],
    ['--spirv-val', 'validate the module', () => set({ validates: true })],
    ['-E', 'only preprocess, to standard output', () => set({ preprocesses: true })],
    ['-S <stage>', "the stage, if not the one that the file's name ends in", setStage],
    ['--stdin', 'read standard input; needs -S', () => set({ readsStandardInput: true })],
    ['-o <file>', 'write here', (output) => set({ output })],
    ['-x', 'write the words as hexadecimal text', () => set({ writesHex: true })],
    ['--vn <name>, --variable-name <name>', 'write a C header with this array',
      (name) => set({ variable: checkVariableName(name) })],
    ['--depfile <file>', 'write a Make rule here', (depfile) => set({ depfile })],
    ['-e <name>, --entry-point <name>', "with --sep main, the entry point's name in the module",
      (entryPointName) => set({ entryPointName })],
    ['--sep <main>, --source-entrypoint <main>', 'the function that -e renames', setSourceEntryPoint],
    ['-D<macro[=value]>, --D <macro>, --define-macro <macro>', 'define a macro', define],
    ['-U<macro>, --U <macro>, --undef-macro <macro>', 'undefine a macro', undefine],
    ['-P<text>, --P <text>, --preamble-text <text>', 'read this text after #version',
      (text) => set({ preamble: `${call.preamble}${text}\n` })],
    ['-I<folder>', 'look here for includes', (folder) => call.includeFolders.push(folder)],
    ['--glsl-version <version>', 'in place of #version, such as 450 or 310es', setVersion],
    ['-g', 'put the source and its lines in the module', () => set({ debug: true, stripsNames: false })],
    ['-gV', 'describe functions, scopes, types and variables for a debugger',
      () => set({ debugInfo: true, stripsNames: false })],
    ['-gVS', 'the same, with the source', () => set({ debugInfo: true, debug: true, stripsNames: false })],
    ['-g0', 'remove names and debug information', () => set({ debugInfo: false, debug: false, stripsNames: true })],
    ['-O, -Os', 'optimise', () => set({ optimize: true })],
    ['-Od', 'do not optimise', () => set({ optimize: false })],
    ['--amb, --auto-map-binding, --auto-map-bindings', 'give a binding to each resource that has none',
      () => set({ autoBind: true })],
    ['--aml, --auto-map-locations', 'give a location to each input and output that has none',
      () => set({ autoLocate: true })],
    ['--auto-sampled-textures', 'make each texture a combined sampler, and remove samplers',
      () => set({ combinesSamplers: true })],
    ['--ku, --keep-uncalled', 'keep functions that nothing calls', () => set({ keepUncalled: true })],
    ['--nan-clamp', 'min, max and clamp favour an operand that is not NaN', () => set({ clampsNans: true })],
    shiftFlag(call, 'ubo', 'sub', 'uniform buffers',
      ['--scb', '--shift-cbuffer-binding', '--shift-cbuffer-bindings', '--shift-UBO-binding']),
    shiftFlag(call, 'ssbo', 'sbb', 'storage buffers'),
    shiftFlag(call, 'image', 'sib', 'images'),
    shiftFlag(call, 'texture', 'stb', 'textures'),
    shiftFlag(call, 'sampler', 'ssb', 'samplers'),
    shiftFlag(call, 'combined-sampler', 'scsb', 'combined samplers'),
    shiftFlag(call, 'as', 'sab', 'acceleration structures'),
    ['--quiet', "do not print the inputs' names", () => set({ isQuiet: true })],
    ['-s', 'print no names and no diagnostics', () => set({ isSilent: true })],
    ['-w, --suppress-warnings', 'show no warnings', () => set({ hidesWarnings: true })],
    ['--error-column', 'show columns in diagnostics', () => set({ showsColumns: true })],
    ['--absolute-path', 'show absolute paths in diagnostics', () => set({ showsAbsolutePaths: true })],
    ['-l, -C, --enhanced-msgs', 'link, go on after an error, and word errors plainly, as spvkit always does', () => {}],
    ['-v, --version', 'print the version', () => set({ asks: 'version' })],
    ['-dumpversion, -dumpfullversion', 'print only the number of the glslang that this stands in for',
      () => set({ asks: 'bare version' })],
    ['-h, --help', 'print this', () => set({ asks: 'help' })],
  ];
}

export function glslangCommandLine(call: GlslangCall): CommandLine {
  return {
    flags: flagsOf(call),
    refused: [
      [/^(-D$|-fhlsl|--hlsl-|--shift-uav-|--suavb$|--flatten-uniform-|--fua$)/, NO_HLSL],
      [/^(-G\d*$|-u.+:|--uniform-base$)/, NO_OPENGL],
      [/^(-R|--sacb|--sdub|--set-.*)$/, "spvkit has only Vulkan's own rules, so put loose uniforms in a block"],
      [/^(-q|--reflect-.*)$/, "use 'spvkit reflect'"],
      [/^(--no-link|--lto|--validate-io)$/, 'spvkit compiles each shader by itself, to a whole module'],
      [/^(-c|--relax-set-binding-limits)$/, "spvkit leaves a device's limits to the device"],
      [
        /^(-[dimrt]|--relaxed-errors|--dump-builtin-symbols|--i(nvert-)?y|--nsf|--no-storage-format)$/,
        'spvkit has nothing like it',
      ],
      [
        /^--(rsb|resource-set-bindings?|bindings-per-resource-type|discard-is-terminate)$/,
        'spvkit has nothing like it',
      ],
    ],
    addInput: (path) => call.inputs.push(path),
    unknown: (word) => `${word}: unrecognized command-line option`,
    missing: (flag) => (flag === '-I' ? 'the folder must follow -I with no space' : `no value provided for ${flag}`),
  };
}
