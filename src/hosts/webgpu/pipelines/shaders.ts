// Checked WGSL, kept by its text. A suite of tests makes the same modules on one device after another.
import type { Diagnostic } from '../../../base/diagnostics.js';
import { formatDiagnostics } from '../../../base/format.js';
import type { EntryInterface } from '../../../compiler/wgsl/interface.js';
import { WgslModule } from '../../../compiler/wgsl-module.js';
import { decodeModule } from '../../../spirv/binary.js';
import { Op } from '../../../spirv/generated/enums.js';
import type { Module } from '../../../spirv/module.js';
import { Fault } from '../core/errors.js';
import { type Sampling, samplingsOf } from './samplings.js';

/** One entry point in SPIR-V, before its overrides have values. */
export interface EntryCode {
  readonly spirv: Uint32Array;
  readonly module: Module;
  readonly samplings: readonly Sampling[];
  /** Without a loop, a workgroup is sure to end. */
  readonly hasLoops: boolean;
}

export class Shader {
  readonly checked: WgslModule | undefined;
  readonly diagnostics: readonly Diagnostic[];
  private readonly entries = new Map<EntryInterface, EntryCode | Fault>();

  constructor(source: string, fileName: string, debug: boolean) {
    ({ module: this.checked, diagnostics: this.diagnostics } = WgslModule.check(source, { fileName, debug }));
  }

  private emit({ name }: EntryInterface): EntryCode | Fault {
    const { spirv, diagnostics } = (this.checked as WgslModule).emit(name);
    if (!spirv) return new Fault(`the shader cannot be compiled:\n${formatDiagnostics(diagnostics)}`, 'internal');
    const module = decodeModule(spirv);
    const hasLoops = module.instructions.some(({ opcode }) => opcode === Op.LoopMerge);
    return { spirv, module, samplings: samplingsOf(module), hasLoops };
  }

  codeOf(entry: EntryInterface): EntryCode {
    const code = this.entries.get(entry) ?? this.emit(entry);
    this.entries.set(entry, code);
    if (code instanceof Fault) throw code;
    return code;
  }
}

/** A checked module takes some tens of times the memory of its text. */
const MOST_CHARACTERS = 500_000;

/** The most recently used is last. */
const recent = new Map<string, Shader>();
let characters = 0;

/** With `debug`, the code has the lines that findings and coverage name. */
export function shaderFor(source: string, fileName: string, debug: boolean): Shader {
  const key = `${debug} ${JSON.stringify(fileName)} ${source}`;
  const shader = recent.get(key) ?? new Shader(source, fileName, debug);
  if (!recent.delete(key)) characters += key.length;
  recent.set(key, shader);
  for (const oldest of recent.keys()) {
    if (characters <= MOST_CHARACTERS) break;
    recent.delete(oldest);
    characters -= oldest.length;
  }
  return shader;
}
