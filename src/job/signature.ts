// What a kernel asks of its caller, wherever it runs.
import { check } from '../base/checks.js';
import type { NumberFormat } from '../base/numeric/formats.js';
import { didYouMean, listed } from '../base/words.js';
import { ExecutionModel } from '../spirv/generated/enums.js';
import type { Module } from '../spirv/module.js';
import { type EntryPoint, Outline } from '../spirv/outline.js';
import type { Reflection } from '../spirv/reflect/reflection.js';
import type { ImageType } from './images/images.js';

export interface TensorType {
  readonly format: NumberFormat;
  readonly rank: number | undefined;
  readonly shape: readonly number[] | undefined;
}

/** A binding that the kernel uses. */
export interface Slot {
  /** Such as `0.1`. */
  readonly key: string;
  /** Of an array of descriptors, or 0 for one of any length. */
  readonly count: number | undefined;
  /** What its type needs, with a runtime array counted as empty. */
  readonly leastBytes: number;
  /** Of the numbers that it holds. */
  readonly formats: readonly NumberFormat[];
  readonly tensor: TensorType | undefined;
  readonly image?: ImageType;
  /** Whether it is a sampler without an image. */
  readonly isSampler?: boolean;
  readonly isWritten: boolean;
  /** Whether a dispatch may leave it out. */
  readonly isOptional?: boolean;
}

export interface PushBlock {
  readonly bytes: number;
  /** Members that hold none of these may be left out. */
  readonly offsetsRead: ReadonlySet<number>;
}

export interface Signature {
  readonly entryPoint: string;
  readonly slots: readonly Slot[];
  readonly push: PushBlock | null;
  readonly usesHeap: boolean;
  readonly usesSamplerHeap?: boolean;
  /** Whether it writes through a pointer that may lead into any buffer. */
  readonly writesAnywhere: boolean;
  /** Asked for only if a name has to be looked up. */
  readonly reflection: () => Reflection;
}

export function chooseEntryPoint(module: Module, name: string | undefined): EntryPoint {
  const all = new Outline(module).entryPoints.filter(({ model }) => model === ExecutionModel.GLCompute);
  const names = all.map((entry) => entry.name);
  check(all.length > 0, 'the module has no compute entry point');
  check(
    name !== undefined || all.length === 1,
    `the module has several compute entry points, so choose one of ${listed(names)}`,
  );
  const index = name === undefined ? 0 : names.indexOf(name);
  check(index >= 0, `the module has no compute entry point '${name}'${didYouMean(name ?? '', names)}`);
  return all[index];
}
