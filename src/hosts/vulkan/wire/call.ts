// Reads a call's arguments as the objects that generated/api.ts describes, and writes its outputs into a reply.
import { check } from '../../../base/checks.js';
import { SpvkitError } from '../../../base/error.js';
import type { Fields, Output } from '../generated/api.js';
import type { Handles, VulkanObject } from './handles.js';
import {
  bytesOfType,
  COMMAND_LAYOUTS,
  type Layout,
  type Member,
  readSize,
  SCALARS,
  STRUCTS_BY_NAME,
  STRUCTS_BY_TYPE,
  writeSize,
} from './layouts.js';
import { BLOCK_HEADER_BYTES, CALL_HEADER_BYTES, Reply } from './messages.js';

/** What a pointer led to. */
interface Block {
  readonly address: number;
  readonly count: number;
  /** Of the copy, in the message. */
  readonly at: number;
}

/** A struct with a chain starts with its `sType`, and then has `pNext`. */
const [NEXT_AT, LINK_BYTES] = [8, 16];

class Reader {
  constructor(
    private readonly message: Buffer,
    readonly handles: Handles,
    readonly reply: Reply,
  ) {}

  checkHolds(at: number, bytes: number): void {
    check(at + bytes <= this.message.length, 'the message is malformed');
  }

  /** Blocks only lead onwards, so no message can lead round in a circle. */
  blockFrom(pointerAt: number): Block | undefined {
    const { message } = this;
    this.checkHolds(pointerAt, 8);
    const place = readSize(message, pointerAt);
    if (place === 0) return undefined;
    const at = place + BLOCK_HEADER_BYTES;
    const count = place > pointerAt && at <= message.length ? readSize(message, place + 8) : Infinity;
    this.checkHolds(at, count);
    return { address: readSize(message, place), count, at };
  }

  linkAt(at: number): Layout {
    this.checkHolds(at, LINK_BYTES);
    const layout = STRUCTS_BY_TYPE.get(this.message.readUint32LE(at));
    check(layout !== undefined, 'the message is malformed');
    return layout;
  }

  /** Only the command knows which member of a union is there, so each is read when it is asked for. */
  struct({ members, isUnion }: Layout, at: number): Fields {
    const fields: Record<string, unknown> = {};
    for (const member of members)
      if (isUnion) Object.defineProperty(fields, member.name, { get: () => this.member(member, at) });
      else fields[member.name] = this.member(member, at + member.at);
    return fields;
  }

  value({ name, type, presence }: Pick<Member, 'name' | 'type' | 'presence'>, at: number): unknown {
    const scalar = SCALARS[type];
    if (scalar) return scalar.read(this.message, at);
    const layout = STRUCTS_BY_NAME.get(type);
    if (layout) return this.struct(layout, at);
    const handle = readSize(this.message, at);
    const object = this.handles.find(handle, type);
    if (object || presence === 'unchecked' || (presence === 'optional' && handle === 0)) return object;
    throw new SpvkitError(`'${name}' is ${handle === 0 ? 'null' : `not a ${type}, or is one that has been destroyed`}`);
  }

  private values(member: Member, at: number, count: number): unknown[] {
    const stride = bytesOfType(member.type);
    const values = [];
    for (let i = 0; i < count; i++) values.push(this.value(member, at + i * stride));
    return values;
  }

  private text(block: Block | undefined): string | undefined {
    return block && this.message.toString('utf8', block.at, block.at + block.count);
  }

  private chain(block: Block | undefined): Fields {
    if (!block) return {};
    const layout = this.linkAt(block.at);
    const link = this.struct(layout, block.at);
    return { ...(link.pNext as Fields), [layout.name]: link };
  }

  private member(member: Member, at: number): unknown {
    const { form, presence } = member;
    if (form === 'value') return this.value(member, at);
    if (form === 'array') return this.values(member, at, member.count);
    const block = this.blockFrom(at);
    const { at: start = 0, count = 0 } = block ?? {};
    if (form === 'chain') return this.chain(block);
    if (form === 'list') return this.values(member, start, count);
    if (form === 'bytes') return this.message.subarray(start, start + count);
    if (form === 'texts') return Array.from({ length: count }, (_, i) => this.text(this.blockFrom(start + 8 * i)));
    if (!block && presence === 'required') throw new SpvkitError(`'${member.name}' is null`);
    if (form === 'text') return this.text(block);
    return block && (form === 'output' ? new ProgramMemory(this, member, block) : this.value(member, start));
  }
}

export class Call extends Reader {
  readonly command: Layout;

  constructor(message: Buffer, handles: Handles) {
    super(message, handles, new Reply(readSize(message, 8)));
    this.command = COMMAND_LAYOUTS[message.readUint32LE(4)];
    check(this.command !== undefined, 'a message names no command');
  }

  readArguments(): Fields {
    try {
      return this.struct(this.command, CALL_HEADER_BYTES);
    } catch (failure) {
      // A read past the end of the message.
      throw failure instanceof RangeError ? new SpvkitError('the message is malformed') : failure;
    }
  }
}

/** A struct without pointers, or a handle, from bytes that the registry does not describe. */
export function readValue(type: string, data: Uint8Array, at: number, handles: Handles): unknown {
  const reader = new Reader(Buffer.from(data.buffer, data.byteOffset, data.length), handles, new Reply(0));
  return reader.value({ name: 'pData', type, presence: 'optional' }, at);
}

class ProgramMemory implements Output<unknown> {
  readonly count: number;

  constructor(
    private readonly call: Reader,
    private readonly member: Member,
    private readonly block: Block,
  ) {
    this.count = block.count;
  }

  get given(): unknown {
    this.call.checkHolds(this.block.at, bytesOfType(this.member.type));
    return this.call.value(this.member, this.block.at);
  }

  setBytes(bytes: Uint8Array, offset = 0): void {
    this.call.reply.write(this.block.address + offset, bytes);
  }

  set(value: unknown, index = 0): void {
    const { call, member, block } = this;
    const offset = index * bytesOfType(member.type);
    if (STRUCTS_BY_NAME.get(member.type)?.sType === undefined) {
      this.setBytes(this.encoded(member.type, value), offset);
      return;
    }
    let link: Block | undefined = { ...block, address: block.address + offset, at: block.at + offset };
    for (let type = member.type; link; ) {
      const bytes = this.encoded(type, value);
      // The program's own arrays stay where it has them.
      for (const { form, at } of (STRUCTS_BY_NAME.get(type) as Layout).members)
        if (form === 'output') writeSize(bytes, at, call.blockFrom(link.at + at)?.address ?? 0);
      call.reply.write(link.address + LINK_BYTES, bytes.subarray(LINK_BYTES));
      link = call.blockFrom(link.at + NEXT_AT);
      if (link) type = call.linkAt(link.at).name;
    }
  }

  private encoded(type: string, value: unknown): Buffer {
    const bytes = Buffer.alloc(bytesOfType(type));
    this.encode(bytes, 0, type, value);
    return bytes;
  }

  private encode(to: Buffer, at: number, type: string, value: unknown): void {
    if (value === undefined) return;
    const { handles, reply } = this.call;
    const [scalar, layout] = [SCALARS[type], STRUCTS_BY_NAME.get(type)];
    if (scalar) scalar.write(to, at, value as number);
    else if (!layout) writeSize(to, at, handles.handleOf(value as VulkanObject, type, reply));
    else for (const member of layout.members) this.encodeMember(to, at + member.at, member, value as Fields);
  }

  /** A struct that is not given by its name takes its members from the same fields. */
  private encodeMember(to: Buffer, at: number, { name, type, form, count }: Member, fields: Fields): void {
    const value = fields[name];
    if (form === 'value') this.encode(to, at, type, value ?? (STRUCTS_BY_NAME.has(type) ? fields : undefined));
    else if (typeof value === 'string') to.write(value, at, count - 1);
    else if (form === 'array' && value)
      for (const [i, element] of (value as unknown[]).slice(0, count).entries())
        this.encode(to, at + i * bytesOfType(type), type, element);
  }
}
