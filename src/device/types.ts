// What passes between the library and the Vulkan driver, which is a separate bundle.

import type { TexelFormat } from '../job/images/formats.js';
import type { ImageType, ImageView } from '../job/images/images.js';
import type { Sampler } from '../job/images/samplers.js';
import type { RunOptions } from '../job/options.js';
import type { FlexibleMatrixShape, MatrixShape } from '../job/profiles/matrices.js';
import type { ProfileFile } from '../job/profiles/read.js';
import type { KernelFacts } from '../job/profiles/subgroups.js';
import type { VectorProduct } from '../spirv/reflect/ml.js';
import type { BindingKind } from '../spirv/reflect/reflection.js';

export interface DeviceInfo {
  index: number;
  name: string;
  type: 'discrete-gpu' | 'integrated-gpu' | 'virtual-gpu' | 'cpu' | 'other';
  /** Of Vulkan, such as `1.4`. */
  version: string;
  driver: string;
  /** The size that it reports as its own. */
  subgroupSize: number;
  /** Those that `run` can ask for. */
  subgroupSizes: number[];
  matrixShapes: MatrixShape[];
  flexibleMatrixShapes: FlexibleMatrixShape[];
}

/** Bytes that become one buffer of the device, or the texels of its images. */
export interface Region {
  readonly bytes: Uint8Array;
  readonly isWritten: boolean;
}

/** A part of a region. */
export interface ByteRange {
  readonly region: Region;
  readonly offset: number;
  readonly size: number;
  /** For messages. */
  readonly title: string;
}

/** A sampler, with what follows from the kernel's uses of it. */
export interface DeviceSampler extends Sampler {
  readonly title: string;
  readonly compares: boolean;
  readonly isForIntegers: boolean;
  /** The images that it is used with, and the formats of those that it filters. */
  readonly views: readonly ImageView[];
  readonly filtered: readonly TexelFormat[];
}

/** Those of one binding. Each list has an entry for every descriptor, or none if their kind has no such part. */
export interface Descriptors {
  readonly set: number;
  readonly binding: number;
  readonly kind: BindingKind;
  readonly count: number;
  /** What its type needs. */
  readonly leastBytes: number;
  readonly spans: readonly ByteRange[];
  readonly imageType: ImageType | undefined;
  readonly views: readonly ImageView[];
  readonly samplers: readonly DeviceSampler[];
}

/** What is held against a device's lists and limits, beside the module's reflection. */
export interface Demands {
  readonly vectorProducts: readonly VectorProduct[];
  /** Whether it loads a row-major B, or another matrix column-major, from vectors of three 32-bit numbers. */
  readonly transposesTriples: boolean;
}

export interface Submission
  extends KernelFacts,
    Pick<RunOptions, 'groups' | 'subgroupSize' | 'timeoutMs' | 'signal' | 'vulkanDevice'> {
  readonly spirv: Uint32Array;
  readonly demands: Demands;
  readonly spec: ReadonlyMap<number, Uint8Array>;
  /** Those that become buffers. */
  readonly regions: readonly Region[];
  readonly descriptors: readonly Descriptors[];
  readonly usesAddresses: boolean;
  readonly pushSize: number;
  /** Addresses are known only once the buffers exist. */
  readonly push: (addressOf: (region: Region) => bigint) => Uint8Array;
}

export interface Driver {
  listDevices(): Promise<DeviceInfo[]>;
  describeDevice(choice: RunOptions['vulkanDevice']): Promise<ProfileFile>;
  /** Gives the time of the dispatch. It changes the written regions only if it succeeds. */
  submit(submission: Submission): Promise<number>;
}
