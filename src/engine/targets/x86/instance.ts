import type { Host, Instance, NativeExecutable } from '../target.js';
import { CONTEXT_ALIGNMENT, Context, Status } from './context.js';
import { functionAt, type Koffi, requireFrom } from './koffi.js';

const packages = /* @__PURE__ */ new Map<string, Koffi>();

export function koffiAt(path: string): Koffi {
  if (!packages.has(path)) packages.set(path, requireFrom(path)(path));
  return packages.get(path) as Koffi;
}

export class NativeInstance implements Instance {
  private readonly call: (context: number) => number;
  private readonly context: Int32Array;
  private readonly address: number;
  private host: Host | undefined;

  constructor(
    { entry, contextBytes, ffiPath }: NativeExecutable,
    /** A shared memory never moves. It is kept here, since the code knows only its address. */
    readonly memory: WebAssembly.Memory,
  ) {
    const koffi = koffiAt(ffiPath);
    const room = new Uint8Array(contextBytes + CONTEXT_ALIGNMENT);
    const start = koffi.address(room);
    const padding = Number(-start & BigInt(CONTEXT_ALIGNMENT - 1));
    this.call = functionAt(koffi, entry);
    this.address = Number(start) + padding;
    this.context = new Int32Array(room.buffer, padding, Context.Scratch / 4);
    new DataView(room.buffer).setBigUint64(
      padding + Context.Memory,
      koffi.address(new Uint8Array(memory.buffer, 0, 1)),
      true,
    );
  }

  start(host: Host, table: number, frame: number, firstGroup: number, endGroup: number): boolean {
    const { context } = this;
    const parameters = Context.Parameters / 4;
    this.host = host;
    context[Context.Resume / 4] = context[Context.Resume / 4 + 1] = 0;
    context[parameters] = table;
    context[parameters + 1] = frame;
    context[parameters + 2] = firstGroup;
    context[parameters + 3] = endGroup;
    return this.resume();
  }

  resume(): boolean {
    const { context, address, call } = this;
    const report = Context.Report / 4;
    for (;;) {
      const status = call(address);
      if (status !== Status.Reporting) return status === Status.Done;
      this.host?.report(context[report], context[report + 1], context[report + 2]);
    }
  }
}
