// Vulkan's rules for the outputs that transform feedback captures.
import { Capability, Decoration, Op } from '../../generated/enums.js';
import { Layouts, Packing, roundUp } from '../../layout.js';
import type { Id } from '../../module.js';
import type { Type } from '../../types.js';
import type { Validator } from '../validator.js';

/** Far more than any device captures. Overlaps past it are not looked for, since each is compared with all. */
const MOST_RANGES = 1024;

/** What the outputs so far have said of one buffer. */
interface FeedbackBuffer {
  stride: number | undefined;
  readonly stream: number;
  readonly ranges: (readonly [start: number, end: number])[];
}

/** The buffers of one entry point. */
export class Feedback {
  private readonly buffers = new Map<number, FeedbackBuffer>();
  private readonly sizes = new Map<Type, number>();
  private readonly layouts: Layouts;

  constructor(private readonly v: Validator) {
    this.layouts = new Layouts(v.decorations, (id) => v.definitions.integer(id));
  }

  check(variable: Id, type: Type): void {
    const { v } = this;
    const struct = type.innermost;
    if (
      !v.outline.capabilities.has(Capability.TransformFeedback) &&
      v.decorations.onAnyMember(struct.id, Decoration.Offset)
    )
      v.fail('a member of an output can have an Offset only for transform feedback');
    v.advise(() => {
      this.capture(type, (kind) => v.decorations.value(variable, kind));
      if (struct.opcode === Op.TypeStruct) this.captureMembers(variable, struct);
    });
  }

  private captureMembers(variable: Id, struct: Type): void {
    const { v } = this;
    let first = v.decorations.value(variable, Decoration.XfbBuffer);
    for (const [i, member] of struct.members.entries()) {
      const own = (kind: Decoration): number | undefined => v.decorations.value(struct.id, kind, i);
      const buffer = own(Decoration.XfbBuffer) ?? first;
      first ??= buffer;
      if (buffer !== first) v.fail('the members of a block must all have the same XfbBuffer');
      this.capture(
        member,
        (kind) => own(kind) ?? (kind === Decoration.Offset ? undefined : v.decorations.value(variable, kind)),
      );
    }
  }

  private capture(type: Type, decoration: (kind: Decoration) => number | undefined): void {
    const { v } = this;
    const index = decoration(Decoration.XfbBuffer);
    const stride = decoration(Decoration.XfbStride);
    const start = decoration(Decoration.Offset);
    if (start !== undefined && (index === undefined || stride === undefined))
      v.fail('an output with an Offset needs an XfbBuffer and an XfbStride');
    if (index === undefined) return;
    const stream = decoration(Decoration.Stream) ?? 0;
    const buffer = this.buffers.get(index) ?? { stride, stream, ranges: [] };
    this.buffers.set(index, buffer);
    buffer.stride ??= stride;
    if (stride !== undefined && stride !== buffer.stride)
      v.fail(`the buffer ${index} already has the XfbStride ${buffer.stride}`);
    if (stream !== buffer.stream) v.fail(`the buffer ${index} already belongs to the Stream ${buffer.stream}`);
    if (start === undefined || buffer.ranges.length === MOST_RANGES) return;
    const end = start + this.sizeOf(type);
    if (buffer.ranges.some(([from, to]) => start < to && from < end))
      v.fail(`the Offset ${start} makes this overlap another output in the buffer ${index}`);
    buffer.ranges.push([start, end]);
  }

  /** Captured values are packed, with each scalar aligned to its own size. */
  private sizeOf(type: Type): number {
    const { layouts } = this;
    if (type.isArray || type.opcode === Op.TypeMatrix) return (layouts.count(type) ?? 0) * this.sizeOf(type.element);
    if (type.opcode !== Op.TypeStruct) return layouts.size(type);
    const aligned = (offset: number, part: Type): number => roundUp(offset, layouts.alignment(part, Packing.Scalar));
    const size =
      this.sizes.get(type) ??
      aligned(
        type.members.reduce((end, member) => aligned(end, member) + this.sizeOf(member), 0),
        type,
      );
    this.sizes.set(type, size);
    return size;
  }
}
