// What passes between the library and this process. Every field has eight bytes, unless it says otherwise.
//
// We first send the path of the file that holds mapped memory, and the library answers with a `Greeting`. Then it sends
// calls. A call is its length and its command's number, in four bytes each, then a ticket, the arguments, and blocks.
// A block is the address that a pointer had, a count, and a copy of that many elements. Each pointer in a call has been
// replaced by the place of its block, which is always further on.
//
// A call whose ticket is not zero gets a reply: the ticket, the result, and a count of writes. A write is an address in
// the program, a length, and that many bytes.
import { check } from '../../../base/checks.js';
import { readSize, writeSize } from './layouts.js';

export const PATH_BYTES = 64;
const GREETING_BYTES = 24;
export const CALL_HEADER_BYTES = 16;
export const BLOCK_HEADER_BYTES = 16;
const REPLY_HEADER_BYTES = 24;
const WRITE_HEADER_BYTES = 16;
const MOST_CALL_BYTES = 2 ** 30;

/** Addresses in the program. */
export interface Greeting {
  /** Where it has mapped the file. */
  readonly memory: number;
  /** Words that handles can point to. */
  readonly slots: number;
  readonly slotCount: number;
}

/** Cuts the stream from the library into its messages. */
export class Inbox {
  private chunks: Buffer[] = [];
  private heldBytes = 0;
  /** There is no point in looking again before this much has come. */
  private neededBytes = GREETING_BYTES;
  private isGreeted = false;

  constructor(
    private readonly onGreeting: (greeting: Greeting) => void,
    private readonly onCall: (message: Buffer) => void,
  ) {}

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.heldBytes += chunk.length;
    if (this.heldBytes < this.neededBytes) return;
    const held = this.chunks.length === 1 ? chunk : Buffer.concat(this.chunks);
    let at = 0;
    if (!this.isGreeted) {
      this.onGreeting({ memory: readSize(held, 0), slots: readSize(held, 8), slotCount: readSize(held, 16) });
      [this.isGreeted, at] = [true, GREETING_BYTES];
    }
    for (;;) {
      const length = held.length - at < CALL_HEADER_BYTES ? CALL_HEADER_BYTES : held.readUint32LE(at);
      check(length >= CALL_HEADER_BYTES && length <= MOST_CALL_BYTES, 'a message has an impossible length');
      this.neededBytes = length;
      if (at + length > held.length) break;
      this.onCall(held.subarray(at, at + length));
      at += length;
    }
    this.chunks = at < held.length ? [held.subarray(at)] : [];
    this.heldBytes = held.length - at;
  }
}

export class Reply {
  private readonly writes: { address: number; bytes: Uint8Array }[] = [];

  constructor(readonly ticket: number) {}

  /** The bytes must not change until the reply has been encoded. */
  write(address: number, bytes: Uint8Array): void {
    this.writes.push({ address, bytes });
  }

  encode(result: number | bigint): Buffer {
    const { writes } = this;
    const length = writes.reduce((sum, { bytes }) => sum + WRITE_HEADER_BYTES + bytes.length, REPLY_HEADER_BYTES);
    const whole = Buffer.allocUnsafe(length);
    writeSize(whole, 0, this.ticket);
    if (typeof result === 'bigint') whole.writeBigUint64LE(result, 8);
    else writeSize(whole, 8, result);
    writeSize(whole, 16, writes.length);
    let at = REPLY_HEADER_BYTES;
    for (const { address, bytes } of writes) {
      writeSize(whole, at, address);
      writeSize(whole, at + 8, bytes.length);
      whole.set(bytes, at + WRITE_HEADER_BYTES);
      at += WRITE_HEADER_BYTES + bytes.length;
    }
    return whole;
  }
}
