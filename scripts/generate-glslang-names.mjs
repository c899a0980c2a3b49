// Has glslang print every opcode and enumerant, and records where its spelling is not the grammar's.
// Usage: npm run generate:glslang -- FOLDER, with the grammar in FOLDER and glslang on the PATH.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';

const folder = process.argv[2];
if (!folder) {
  console.error('usage: npm run generate:glslang -- FOLDER');
  process.exit(2);
}
const read = (name) => JSON.parse(readFileSync(join(folder, `${name}.grammar.json`), 'utf8'));
const core = read('spirv.core');
const kinds = Object.fromEntries(core.operand_kinds.map((kind) => [kind.kind, kind]));
const instructions = Object.fromEntries(core.instructions.map((entry) => [entry.opname.slice(2), entry]));

const SOME_ID = 2;
const BATCH = 64;

/** The line that glslang prints for each probe. A batch that it cannot list is halved, down to null for one probe. */
function print(probes) {
  if (probes.length <= BATCH) {
    const declare = ({ qualifier, words }, i) =>
      `spirv_instruction(${qualifier}) void probe${i}(${words.map(() => 'spirv_literal uint')});`;
    const calls = probes.map(({ words }, i) => `mark(); probe${i}(${words.map((word) => `${word}u`)});`);
    const input = `#version 460
      #extension GL_EXT_spirv_intrinsics : require
      spirv_instruction(id = ${instructions.NoLine.opcode}) void mark();
      ${probes.map(declare).join('\n')}
      void main() { ${calls.join('')} mark(); }`;
    const { stdout, error } = spawnSync('glslang', ['-V', '-H', '--stdin', '-S', 'comp', '-o', devNull], { input });
    if (error) throw error;
    const lines = `${stdout}`.split(/\n +NoLine/).slice(1, -1);
    if (lines.length === probes.length)
      return lines.map((line) =>
        line
          .slice(31)
          .replace(/ ERROR.*/s, '')
          .trim(),
      );
    if (probes.length === 1) return [null];
  }
  return [...print(probes.slice(0, probes.length >> 1)), ...print(probes.slice(probes.length >> 1))];
}

/** The fewest words that fill the operands. `chosen` gives the enumerant for some kinds, and ends the list. */
function wordsFor(operands = [], chosen = {}) {
  const words = [];
  for (const { kind, quantifier } of operands) {
    if (quantifier && !chosen[kind]) continue;
    const enumerant = chosen[kind] ?? kinds[kind].enumerants?.[0];
    words.push(...(enumerant ? [Number(enumerant.value), ...wordsFor(enumerant.parameters, chosen)] : [SOME_ID]));
  }
  return words;
}

const probeOf = ({ opcode, operands }, chosen) => ({ qualifier: `id = ${opcode}`, words: wordsFor(operands, chosen) });

function differences(entries, spellings) {
  const rows = entries.map((entry, i) => [Number(entry.opcode ?? entry.value), spellings[i]]);
  const nameOf = (entry) => entry.enumerant ?? entry.opname.replace(/^Op(?=[A-Z])/, '');
  return Object.fromEntries(rows.filter(([, spelling], i) => spelling !== null && spelling !== nameOf(entries[i])));
}

function opcodes() {
  // The core's instructions are left out: those of control flow cannot stand in the middle of a block.
  const entries = core.instructions.filter(({ opcode }) => opcode > 1000);
  // An opcode that it does not know prints as 'Bad', less the two letters of an 'Op'. Ours keeps the grammar's name.
  const names = print(entries.map((entry) => probeOf(entry))).map((line) => line?.split(' ')[0] ?? 'd');
  return differences(
    entries,
    names.map((name) => (name === 'd' ? null : name)),
  );
}

const builtIn = kinds.Decoration.enumerants.find(({ enumerant }) => enumerant === 'BuiltIn');

/** For each kind that glslang prints by name: an instruction that has it, and where the name is in its line. */
const CARRIERS = {
  Capability: ['Capability'],
  SourceLanguage: ['Source'],
  ExecutionModel: ['EntryPoint'],
  AddressingModel: ['MemoryModel', /^\S+ (\S+)/],
  MemoryModel: ['MemoryModel', /(\S+)$/],
  ExecutionMode: ['ExecutionMode'],
  StorageClass: ['TypeForwardPointer'],
  Decoration: ['Decorate', /^\S+ \d+ (.*?)( \d+| Position)*$/],
  BuiltIn: ['Decorate', /(\S+)$/, { Decoration: builtIn }],
  Dim: ['TypeImage', /^\S+ \d+ (\S+)/],
  ImageFormat: ['TypeImage', /format:(\S+)/],
  AccessQualifier: ['TypePipe'],
  SamplerAddressingMode: ['ConstantSampler', /^\S+ (\S+)/],
  SamplerFilterMode: ['ConstantSampler', /(\S+)$/],
  GroupOperation: ['GroupNonUniformIAdd'],
  ImageOperands: ['ImageFetch'],
  MemoryAccess: ['Store'],
  SelectionControl: ['SelectionMerge'],
  LoopControl: ['LoopMerge'],
  FunctionControl: ['Function'],
  CooperativeMatrixOperands: ['CooperativeMatrixMulAddKHR'],
  TensorAddressingOperands: ['CooperativeMatrixStoreTensorNV', /^.*?None +(\S*)/],
};

function enumerants(kind, [carrier, pattern = /^\S+(?: \d+\b)* *([a-z]\w*|)/i, context]) {
  const entries = kinds[kind].enumerants;
  const lines = print(entries.map((entry) => probeOf(instructions[carrier], { ...context, [kind]: entry })));
  return differences(
    entries,
    lines.map((line) => line && pattern.exec(line)[1].replace(/^\d+$/, '')),
  );
}

const SETS = {
  'GLSL.std.450': 'glsl.std.450',
  SPV_AMD_gcn_shader: 'spv-amd-gcn-shader',
  SPV_AMD_shader_ballot: 'spv-amd-shader-ballot',
  SPV_AMD_shader_explicit_vertex_parameter: 'spv-amd-shader-explicit-vertex-parameter',
  SPV_AMD_shader_trinary_minmax: 'spv-amd-shader-trinary-minmax',
  'NonSemantic.DebugPrintf': 'nonsemantic.debugprintf',
  'NonSemantic.DebugBreak': 'nonsemantic.debugbreak',
  'NonSemantic.Shader.DebugInfo.100': 'nonsemantic.shader.debuginfo',
};

function extended(name, file) {
  const entries = read(`extinst.${file}`).instructions;
  const lines = print(entries.map(({ opcode }) => ({ qualifier: `set = "${name}", id = ${opcode}`, words: [] })));
  return differences(
    entries,
    lines.map((line) => line && (/ \d+\((\w+)\)$/.exec(line)?.[1] ?? '')),
  );
}

const tableRow = ([key, names]) => `  ${key}: ${JSON.stringify(names, null, 4).replace(/\n}/, '\n  }')},\n`;
const table = (rows) => `{\n${rows.map(tableRow).join('')}}`;
const version = /Glslang Version: \d+:(\S+)/.exec(spawnSync('glslang', ['--version']).stdout)?.[1];
writeFileSync(
  new URL('../src/spirv/text/generated/glslang-names.ts', import.meta.url),
  `// Generated by scripts/generate-glslang-names.mjs from what glslang ${version} prints. Do not edit.
import { OperandKind } from '../../spirv/generated/enums.js';

/** By value, where glslang's spelling is not the grammar's. It prints 'Bad' or nothing for what it does not know. */
export type Spellings = Readonly<Record<number, string>>;

export const OPCODE_SPELLINGS: Spellings = ${JSON.stringify(opcodes(), null, 2)};

/** The kinds that are not listed print as numbers. */
export const ENUMERANT_SPELLINGS: Readonly<Record<number, Spellings>> = ${table(
    Object.entries(CARRIERS).map(([kind, carrier]) => [`[OperandKind.${kind}]`, enumerants(kind, carrier)]),
  )};

/** By family. The instructions of a set that is not listed print as numbers. */
export const EXTENDED_SPELLINGS: Readonly<Record<string, Spellings>> = ${table(
    Object.entries(SETS).map(([name, file]) => [`'${name.replace(/100$/, '')}'`, extended(name, file)]),
  )};
`,
);
