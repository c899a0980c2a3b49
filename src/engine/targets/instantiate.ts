// This is all that a worker needs of the targets, so it imports none of their compilers.
import type { Executable, Instance } from './target.js';
import { instantiateWasm } from './wasm/instance.js';
import { NativeInstance } from './x86/instance.js';

export const instantiate = (executable: Executable, memory: WebAssembly.Memory): Instance =>
  executable.backend === 'wasm' ? instantiateWasm(executable, memory) : new NativeInstance(executable, memory);
