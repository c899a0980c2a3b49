// What the engine needs of a processor, or of WebAssembly, to run kernels on it.
import type { Backend } from '../../job/options.js';
import type { Region } from '../ir/nodes.js';
import type { Machine } from '../legalise/machine.js';

/** The code of a kernel as any thread can take it. */
export type Executable = WasmExecutable | NativeExecutable;

export interface NativeExecutable {
  readonly backend: 'native';
  /** The address of its first instruction. */
  readonly entry: bigint;
  /** What each thread needs for the values that are not in registers. */
  readonly contextBytes: number;
  /** The file of the package through which it is called. */
  readonly ffiPath: string;
}

export interface WasmExecutable {
  readonly backend: 'wasm';
  readonly module: WebAssembly.Module;
}

export interface Loaded {
  readonly executable: Executable | Promise<Executable>;
  free(): void;
}

/** What a running kernel can ask of its thread. */
export interface Host {
  report(probe: number, firstInvocation: number, mask: number): void;
  isStopped(): boolean;
}

/** A kernel on one thread. Both methods give whether the workgroups have all ended. */
export interface Instance {
  start(host: Host, table: number, frame: number, firstGroup: number, endGroup: number): boolean;
  resume(): boolean;
}

export interface Target {
  readonly name: Backend;
  /** Whether its code can hand the thread back in the middle of a workgroup, and go on later. */
  readonly canPause: boolean;
  readonly machine: Machine;
  /** How many invocations should run together, at most, for a kernel of so many instructions. */
  lanesFor(instructions: number): number;
  /** Takes the machine form. */
  compile(root: Region, lanes: number): Loaded;
}
