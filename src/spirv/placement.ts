// Vulkan's rules for the values of offsets and strides. One that is missing or not known is passed over.
import { Op } from './generated/enums.js';
import { type Layouts, type MatrixLayout, NO_MATRIX, Packing, roundUp } from './layout.js';
import type { Type } from './types.js';

export interface Misplacement {
  /** The struct or the array whose decoration is wrong. */
  readonly type: Type;
  readonly message: string;
}

export class Placement {
  /** Types share parts, so each is checked once for each way that it is used. */
  private readonly verdicts = new Map<string, Misplacement | undefined>();

  constructor(
    private readonly layouts: Layouts,
    /** Whether a vector need only be aligned as its component is. */
    private readonly isRelaxed: boolean,
  ) {}

  /** `start` is the offset of the type in its block, modulo 16. */
  faultIn(type: Type, packing: Packing, start = 0, matrix: MatrixLayout = NO_MATRIX): Misplacement | undefined {
    if (type.opcode !== Op.TypeStruct && !type.isArray) return undefined;
    const key = `${type.id} ${packing} ${start} ${matrix.stride} ${matrix.isRowMajor}`;
    if (!this.verdicts.has(key))
      this.verdicts.set(
        key,
        type.isArray ? this.faultInArray(type, packing, start, matrix) : this.faultInStruct(type, packing, start),
      );
    return this.verdicts.get(key);
  }

  private faultInArray(type: Type, packing: Packing, start: number, matrix: MatrixLayout): Misplacement | undefined {
    const { layouts } = this;
    const stride = layouts.stride(type);
    if (stride !== undefined) {
      const [alignment, size] = [layouts.alignment(type, packing, matrix), layouts.size(type.element, matrix)];
      if (stride === 0) return { type, message: 'the stride cannot be 0' };
      if (stride % alignment !== 0)
        return { type, message: `the stride of ${stride} must be a multiple of ${alignment}` };
      if (stride < size)
        return { type, message: `the stride of ${stride} is less than the ${size} bytes of an element` };
    }
    // Where a vector straddles depends on the element, and repeats after 16 of them.
    const count = type.innermost.opcode === Op.TypeStruct ? Math.min(layouts.count(type) ?? 1, 16) : 1;
    let fault: Misplacement | undefined;
    for (let i = 0; i < count; i++)
      fault ??= this.faultIn(type.element, packing, (start + i * (stride ?? 0)) % 16, matrix);
    return fault;
  }

  private faultInStruct(type: Type, packing: Packing, start: number): Misplacement | undefined {
    const { layouts } = this;
    const placed = type.members.flatMap((_, member) => {
      const offset = layouts.offset(type, member);
      return offset === undefined ? [] : [{ member, offset }];
    });
    let free = 0;
    for (const { member, offset } of placed.sort((a, b) => a.offset - b.offset)) {
      const [own, matrix] = [type.members[member], layouts.matrix(type, member)];
      const within = (start + offset) % 16;
      const problem =
        offset < free
          ? `is at ${offset}, but the one before it reaches to ${free}`
          : this.problemOf(own, packing, offset, within, matrix);
      const fault = problem
        ? { type, message: `member ${member} ${problem}` }
        : this.faultIn(own, packing, within, matrix);
      if (fault) return fault;
      free = offset + layouts.size(own, matrix);
      if (packing !== Packing.Scalar && (own.isArray || own.opcode === Op.TypeStruct))
        free = roundUp(free, layouts.alignment(own, packing, matrix));
    }
    return undefined;
  }

  private problemOf(
    type: Type,
    packing: Packing,
    offset: number,
    within: number,
    matrix: MatrixLayout,
  ): string | undefined {
    const { layouts } = this;
    const isLoose = type.isVector && this.isRelaxed && packing !== Packing.Scalar;
    const alignment = layouts.alignment(type, isLoose ? Packing.Scalar : packing, matrix);
    if (offset % alignment !== 0) return `is at ${offset}, which must be a multiple of ${alignment}`;
    if (isLoose && within !== 0 && within + layouts.size(type) > 16)
      return `is a vector at ${offset}, which straddles a multiple of 16`;
    if (matrix.stride === undefined) return undefined;
    const { innermost } = type;
    const step = layouts.alignment(innermost, packing, matrix);
    const line = ((matrix.isRowMajor ? innermost.count : innermost.element.count) * innermost.width) / 8;
    const isSound = matrix.stride % step === 0 && matrix.stride >= line;
    return isSound
      ? undefined
      : `has a matrix stride of ${matrix.stride}, which must be a multiple of ${step} and at least ${line}`;
  }
}
