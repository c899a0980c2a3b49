// Transform feedback, and the streams of a geometry shader.
import type { Span } from '../../../base/source.js';
import { Decoration, ExecutionMode } from '../../../spirv/generated/enums.js';
import { largestScalar, layoutOf, Packing, roundUp } from '../../semantics/layout.js';
import { addDecoration, type Variable } from '../../semantics/program.js';
import { innermost, type Member, Trait, type Type, TypeKind } from '../../semantics/types.js';
import type { MemberDeclaration } from '../check/blocks.js';
import type { Context } from '../check/context.js';
import type { LayoutItem, Qualifiers } from '../check/qualifiers.js';

export const FEEDBACK_BUFFERS = 4;
export const LONGEST_STRIDE = 256;

class FeedbackBuffer {
  stride: LayoutItem | null = null;
  alignment = 1;
  readonly ranges: (readonly [start: number, end: number])[] = [];

  get end(): number {
    return this.ranges.reduce((most, [, end]) => Math.max(most, end), 0);
  }
}

export class Feedback {
  hasStreams = false;
  private buffer = 0;
  private stream = 0;
  private readonly buffers = Array.from({ length: FEEDBACK_BUFFERS }, () => new FeedbackBuffer());
  private readonly outputs: { readonly variable: Variable; readonly buffer: number; readonly stream: number }[] = [];

  constructor(private readonly context: Context) {
    context.atLink(() => this.finish());
  }

  /** `layout(...) out;` */
  setDefaults(qualifiers: Qualifiers): void {
    this.buffer = qualifiers.layoutItem('xfb_buffer')?.value ?? this.buffer;
    this.stream = qualifiers.layoutItem('stream')?.value ?? this.stream;
    this.setStride(this.buffer, qualifiers);
  }

  /** `declarations` go with `members`, and are empty unless the output is a block. */
  add(variable: Variable, qualifiers: Qualifiers, declarations: readonly MemberDeclaration[]): void {
    const buffer = qualifiers.layoutItem('xfb_buffer')?.value ?? this.buffer;
    const stream = qualifiers.layoutItem('stream')?.value ?? this.stream;
    const offset = qualifiers.layoutItem('xfb_offset');
    this.outputs.push({ variable, buffer, stream });
    this.setStride(buffer, qualifiers);
    if (declarations.length === 0 && offset) this.capture(variable, buffer, offset.value, offset);
    const block = innermost(variable.type);
    let next = offset?.value;
    for (const { qualifiers: own, name } of declarations) {
      const member = block.members[block.memberIndex(name.text)];
      this.checkInherited(own.layoutItem('xfb_buffer'), buffer);
      this.checkInherited(own.layoutItem('stream'), stream);
      this.setStride(buffer, own);
      const at = own.layoutItem('xfb_offset')?.value ?? (next && roundUp(next, largestScalar(member.type)));
      if (at === undefined) continue;
      const end = this.capture(member, buffer, at, name);
      if (offset) next = end;
    }
  }

  private checkInherited(item: LayoutItem | undefined, value: number): void {
    if (item && item.value !== value)
      this.context.error(item, `a member must have the ${item.text} of its block, ${value}`);
  }

  private setStride(index: number, qualifiers: Qualifiers): void {
    const item = qualifiers.layoutItem('xfb_stride');
    const buffer = this.buffers[index];
    if (item && buffer.stride && item.value !== buffer.stride.value)
      this.context.error(item, `the buffer ${index} already has the stride ${buffer.stride.value}`);
    buffer.stride ??= item ?? null;
  }

  /** Returns where the value ends. */
  private capture(owner: Variable | Member, index: number, offset: number, span: Span): number {
    const type: Type = owner.type;
    const buffer = this.buffers[index];
    const alignment = largestScalar(type);
    const end = offset + roundUp(layoutOf(type, Packing.Scalar).size, alignment);
    if (type.kind === TypeKind.Array && type.traits & Trait.Unsized)
      this.context.error(span, `'${owner.name}' needs a length to be captured`);
    else if (offset % alignment !== 0)
      this.context.error(span, `the xfb_offset of '${owner.name}' must be a multiple of ${alignment}`);
    else if (buffer.ranges.some(([first, last]) => offset < last && first < end))
      this.context.error(span, `'${owner.name}' overlaps another output in the buffer ${index}`);
    buffer.ranges.push([offset, end]);
    buffer.alignment = Math.max(buffer.alignment, alignment);
    addDecoration(owner, Decoration.Offset, offset);
    return end;
  }

  private finish(): void {
    const { context } = this;
    const strides = this.buffers.map(({ stride, end, alignment }) => {
      if (stride && stride.value < end)
        context.error(stride, `the stride is too small for the ${end} bytes that are captured`);
      else if (stride && stride.value % alignment !== 0)
        context.error(stride, `the stride must be a multiple of ${alignment}`);
      return stride?.value ?? roundUp(end, alignment);
    });
    for (const { variable, buffer, stream } of this.outputs) {
      if (this.hasStreams) addDecoration(variable, Decoration.Stream, stream);
      if (!context.modes.has(ExecutionMode.Xfb)) continue;
      addDecoration(variable, Decoration.XfbBuffer, buffer);
      addDecoration(variable, Decoration.XfbStride, strides[buffer]);
    }
  }
}
