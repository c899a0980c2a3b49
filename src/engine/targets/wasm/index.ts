import { SpvkitError } from '../../../base/error.js';
import { Limit } from '../../../base/limits.js';
import type { Region } from '../../ir/nodes.js';
import { canShareMemory, MOST_PAGES } from '../../memory-map.js';
import type { Executable, Loaded, Target } from '../target.js';
import { encodeWasm } from './encoder/module.js';
import { Locals, PARAMETERS } from './locals.js';
import { WASM_MACHINE } from './machine.js';
import { encodeStatements } from './statements.js';

/** Calls slow a kernel by about a tenth, so only one that is longer than this is cut into parts. */
const MOST_BYTES_IN_ONE = 1_000_000;
const BYTES_IN_A_PART = 200_000;

function encode(root: Region, lanes: number, outlinedBytes = Infinity): Uint8Array<ArrayBuffer> {
  const locals = new Locals(lanes);
  const outlined = encodeStatements(locals, root, outlinedBytes);
  if (outlinedBytes === Infinity && locals.out.length > MOST_BYTES_IN_ONE) return encode(root, lanes, BYTES_IN_A_PART);
  const code = locals.entry.append(locals.out.bytes).bytes;
  const functions = [...outlined, { parameters: PARAMETERS, locals: locals.types, code, exportedAs: 'run' }];
  const size = Math.max(...functions.map((each) => each.code.length + 2 * each.locals.length));
  if (size > Limit.WasmFunctionBytes || locals.types.length > Limit.WasmLocals)
    throw new SpvkitError(
      `as WebAssembly the kernel takes ${size} bytes and ${locals.types.length} locals, but a function can have at most ${Limit.WasmFunctionBytes} and ${Limit.WasmLocals}; the backend 'native' has no such limit`,
    );
  return encodeWasm({
    isShared: canShareMemory(),
    mostPages: MOST_PAGES,
    imports: { poll: 0, report: 3 },
    globals: locals.globals,
    functions,
  });
}

/** A browser's page may refuse to compile a larger module at once, and the other way costs a turn of the event loop. */
const MOST_BYTES_AT_ONCE = 4096;

function refuse(failure: unknown): never {
  throw new SpvkitError(`WebAssembly refuses the kernel: ${(failure as Error).message}`);
}

function load(code: Uint8Array<ArrayBuffer>): Loaded {
  const wrap = (module: WebAssembly.Module): Executable => ({ backend: 'wasm', module });
  const free = (): void => {};
  if (code.length > MOST_BYTES_AT_ONCE) return { executable: WebAssembly.compile(code).then(wrap, refuse), free };
  try {
    return { executable: wrap(new WebAssembly.Module(code)), free };
  } catch (failure) {
    return refuse(failure);
  }
}

export const WASM: Target = {
  name: 'wasm',
  canPause: false,
  machine: WASM_MACHINE,
  // Two vectors of four hide each other's latency.
  lanesFor: () => 8,
  compile: (root, lanes) => load(encode(root, lanes)),
};
