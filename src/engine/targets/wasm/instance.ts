import type { Host, Instance, WasmExecutable } from '../target.js';

/** WebAssembly cannot pause, so a kernel that must stop is unwound by throwing this. */
const STOPPED = Symbol('stopped');

export function instantiateWasm({ module }: WasmExecutable, memory: WebAssembly.Memory): Instance {
  let current: Host;
  const poll = (): void => {
    if (current.isStopped()) throw STOPPED;
  };
  const report: Host['report'] = (probe, firstInvocation, mask) => current.report(probe, firstInvocation, mask);
  const { exports } = new WebAssembly.Instance(module, { host: { memory, poll, report } });
  const run = exports.run as (...args: number[]) => void;
  return {
    start(host, table, frame, firstGroup, endGroup) {
      current = host;
      try {
        run(table, frame, firstGroup, endGroup);
        return true;
      } catch (failure) {
        if (failure === STOPPED) return false;
        throw failure;
      }
    },
    resume: () => false,
  };
}
