// What WGSL says of a module and SPIR-V has no instruction for. It travels as JSON in `OpSourceExtension`, which
// drivers ignore. It names no result id, so it stays true whatever a tool does to the code. Stored modules hold this
// format: a change needs a new version in the prefix, and a reader for the old one.
import { SpvkitError } from '../base/error.js';
import { Op } from './generated/enums.js';
import { readString } from './literals.js';
import type { Instruction, Module } from './module.js';

export interface Override {
  /** Its `SpecId`. */
  readonly id: number;
  readonly name: string;
  /** If its initialiser uses other overrides: the `SpecId` of the boolean that says that it was given a value. */
  readonly givenId?: number;
  /** If it has no initialiser: the entry points that use it. */
  readonly requiredBy?: readonly string[];
  /** If it only stands for a size that SPIR-V cannot work out: the step whose value it must be given. */
  readonly step?: number;
}

/**
 * One operation of an override-expression. The type is `f32`, `f32x3` or `f32x3x2` for two columns, and empty for an
 * array or a struct. The operands are earlier steps. The literals of `Constant` are its bits, those of `SpecConstant`
 * its default and its `SpecId`, and those of `ExtInst` its number in GLSL.std.450.
 */
export type Step = readonly [opcode: Op, type: string, operands: readonly number[], literals: readonly number[]];

/** A pipeline-creation error, which arises if any component of a step is true. */
export interface PipelineError {
  readonly step: number;
  readonly message: string;
  readonly entryPoints: readonly string[];
}

export interface WgslNotes {
  readonly overrides: readonly Override[];
  readonly steps: readonly Step[];
  readonly errors: readonly PipelineError[];
  /** Of the structs that end in padding, by name. */
  readonly structSizes: readonly (readonly [name: string, bytes: number])[];
  /** Where the variables of the type `texture_external` are bound, if there are any. */
  readonly externalTextures?: readonly (readonly [group: number, binding: number])[];
}

/** The `OpName` of each clamp that keeps an index inside its array. No WGSL name has a dot. */
export const CLAMPED_INDEX = 'clamped.index';
/** The same for the coordinates, the level or the sample of a texel. */
export const CLAMPED_TEXEL = 'clamped.texel';
/** That of the `OpSelect` that moves a subgroup matrix to the start of its array unless it fits. */
export const CLAMPED_MATRIX = 'clamped.matrix';

const PREFIX = 'spvkit.wgsl.1 ';
/** An instruction holds four times as many. */
const CHARACTERS_PER_PIECE = 60_000;

export const holdsWgslNotes = ({ opcode, operands }: Instruction): boolean =>
  opcode === Op.SourceExtension && readString(operands, 0).startsWith(PREFIX);

/** The text of each `OpSourceExtension`. */
export function encodeWgslNotes(notes: WgslNotes): string[] {
  const characters = [...JSON.stringify(notes)];
  const pieces: string[] = [];
  for (let at = 0; at < characters.length; at += CHARACTERS_PER_PIECE)
    pieces.push(PREFIX + characters.slice(at, at + CHARACTERS_PER_PIECE).join(''));
  return pieces;
}

export const damagedNotes = (): SpvkitError =>
  new SpvkitError(`the module's '${PREFIX.trim()}' source extension is damaged, so compile it again`);

export function readWgslNotes({ instructions }: Module): WgslNotes | undefined {
  const pieces = instructions
    .filter(holdsWgslNotes)
    .map(({ operands }) => readString(operands, 0).slice(PREFIX.length));
  if (pieces.length === 0) return undefined;
  try {
    const { overrides, steps, errors, structSizes, externalTextures } = JSON.parse(pieces.join('')) as WgslNotes;
    // Copying each record finds one of the wrong shape here, and not in the middle of some other work.
    return {
      overrides: overrides.map(({ id, name, givenId, requiredBy, step }) => ({
        id,
        name,
        givenId,
        requiredBy: requiredBy && [...requiredBy],
        step,
      })),
      steps: steps.map(([opcode, type, operands, literals]) => [opcode, type, [...operands], [...literals]]),
      errors: errors.map(({ step, message, entryPoints }) => ({ step, message, entryPoints: [...entryPoints] })),
      structSizes: structSizes.map(([name, bytes]) => [name, Number(bytes)]),
      externalTextures: externalTextures?.map(([group, binding]) => [Number(group), Number(binding)]),
    };
  } catch {
    throw damagedNotes();
  }
}
