// Calls into native code through koffi, which is an optional package.

type Native = (...args: (number | bigint)[]) => number | bigint;

/** The part that is used, declared here so that the build does not need the package. */
export interface Koffi {
  load(path: null): { func(name: string, result: string, parameters: string[]): Native };
  proto(result: string, parameters: string[]): unknown;
  decode(address: bigint, type: unknown): Native;
  address(view: ArrayBufferView): bigint;
  view(address: bigint, length: number): ArrayBuffer;
}

/** Not an import, so that a bundler for browsers sees none. */
export const requireFrom = (path: string): NodeJS.Require => process.getBuiltinModule('module').createRequire(path);

const signatures = /* @__PURE__ */ new WeakMap<Koffi, unknown>();

/** The function `int (void *)` at an address. */
export function functionAt(koffi: Koffi, address: bigint): (argument: number) => number {
  if (!signatures.has(koffi)) {
    // koffi makes a thread's stack for calls when that thread first loads a library, and crashes without one.
    koffi.load(null);
    signatures.set(koffi, koffi.proto('int', ['uint64']));
  }
  return koffi.decode(address, signatures.get(koffi)) as (argument: number) => number;
}
