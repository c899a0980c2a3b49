import type { SourceFile, SourceMap } from '../../base/source.js';
import { MAX_INSTRUCTION_WORDS } from '../../spirv/binary.js';
import { Op } from '../../spirv/generated/enums.js';
import { pushBytes, pushString } from '../../spirv/literals.js';
import { Instruction } from '../../spirv/module.js';
import { Place } from '../../spirv/place.js';
import type { Program } from '../semantics/program.js';
import type { Emitter } from './emitter.js';

/** What fits after the other operands of `OpSource` and before the closing zero. */
const TEXT_BYTES = (MAX_INSTRUCTION_WORDS - 4) * 4 - 1;

export function markPosition(emitter: Emitter, position: number): void {
  if (position === 0) return;
  if (emitter.givesPlaces) emitter.place = new Place(null, 0, position);
  if (!emitter.debugSources) return;
  const { fileName, line, column } = emitter.debugSources.locate(position);
  emitter.markLine(emitter.string(fileName), line, column);
}

/** The text in pieces that fit an instruction, cut between characters. */
export function piecesOf(text: string): Uint8Array[] {
  const encoder = new TextEncoder();
  const pieces: Uint8Array[] = [];
  // A zero would end the literal early.
  for (let rest = text.replaceAll('\0', ' '); rest.length > 0; ) {
    const bytes = new Uint8Array(Math.min(TEXT_BYTES, rest.length * 3));
    const { read, written } = encoder.encodeInto(rest, bytes);
    pieces.push(bytes.subarray(0, written));
    rest = rest.slice(read);
  }
  return pieces;
}

function emitText(emitter: Emitter, header: readonly number[], file: SourceFile): void {
  piecesOf(file.text).forEach((piece, i) => {
    const operands = i === 0 ? [...header, emitter.string(file.name)] : [];
    emitter.sources.push(new Instruction(i === 0 ? Op.Source : Op.SourceContinued, 0, 0, pushBytes(operands, piece)));
  });
}

/** Each file once, the main one first. */
export function filesOf({ files }: SourceMap): SourceFile[] {
  return [...new Map(files.filter(({ isSynthetic }) => !isSynthetic).map((file) => [file.name, file])).values()];
}

export function emitSource(emitter: Emitter, program: Program): void {
  const header = [program.language, program.languageVersion];
  const files = emitter.debugSources ? filesOf(emitter.debugSources) : [];
  for (const file of files) emitText(emitter, header, file);
  if (files.length === 0) emitter.sources.push(new Instruction(Op.Source, 0, 0, header));
  for (const name of program.languageExtensions)
    emitter.sources.push(new Instruction(Op.SourceExtension, 0, 0, pushString([], name)));
}
