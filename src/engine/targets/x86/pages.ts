// Memory for machine code. It is written, and then made executable, and is never both at once.
import { SpvkitError } from '../../../base/error.js';
import type { Koffi } from './koffi.js';

const [READ, WRITE, EXECUTE] = [1, 2, 4];
const PRIVATE = 2;
/** `MAP_ANONYMOUS`, for the systems that have `mmap`. */
export const ANONYMOUS: Readonly<Record<string, number>> = { linux: 0x20, darwin: 0x1000 };

export interface CodePages {
  readonly address: bigint;
  free(): void;
}

export function pageMapper(koffi: Koffi): (code: Uint8Array) => CodePages {
  const system = koffi.load(null);
  const map = system.func('mmap', 'int64', ['uint64', 'uint64', 'int', 'int', 'int', 'int64']);
  const protect = system.func('mprotect', 'int', ['uint64', 'uint64', 'int']);
  const unmap = system.func('munmap', 'int', ['uint64', 'uint64']);
  return (code) => {
    const { length } = code;
    const address = BigInt(map(0, length, READ | WRITE, PRIVATE | ANONYMOUS[process.platform], -1, 0));
    if (address === -1n) throw new SpvkitError(`the system has no room for ${length} bytes of machine code`);
    const free = (): void => void unmap(address, length);
    new Uint8Array(koffi.view(address, length)).set(code);
    if (protect(address, length, READ | EXECUTE) === 0) return { address, free };
    free();
    throw new SpvkitError('the system does not let this process run code that it has written');
  };
}
