// What no device is given. A driver checks none of this, and could end the process.
import { check } from '../base/checks.js';
import { bindingName, keyOf } from '../job/resources.js';
import { Definitions } from '../spirv/definitions.js';
import { ExecutionMode, Op, StorageClass } from '../spirv/generated/enums.js';
import { opcodeName } from '../spirv/grammar-names.js';
import type { Module } from '../spirv/module.js';
import type { EntryPoint } from '../spirv/outline.js';
import type { AnalysedModule } from '../spirv/reflect/analysed-module.js';
import { workgroupSizeOf } from '../spirv/reflect/entry-points.js';
import { wideIndicesIn } from '../spirv/reflect/needs/instructions.js';
import type { Placed } from '../spirv/reflect/parts.js';
import type { Binding, BindingKind, Reflection } from '../spirv/reflect/reflection.js';
import { Holds, Types } from '../spirv/types.js';
import { kindsOf } from './descriptors.js';

const UNBOUND_KINDS: readonly BindingKind[] = ['tensor', 'acceleration-structure', 'input-attachment'];
const BUFFER_MEMORY = [StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer];

/** Vulkan sets no limit, but a driver may keep a record for every number below the highest. */
const HIGHEST_BINDING = 1_000_000;

export function refuseResources(reflection: Reflection, used: readonly Binding[]): void {
  check(reflection.heaps.length === 0, 'the module uses a descriptor heap, which spvkit gives only to the CPU engine');
  for (const binding of used) {
    const key = keyOf(binding);
    const title = bindingName(key, reflection);
    check(
      !UNBOUND_KINDS.includes(binding.kind),
      `${title} is of the kind '${binding.kind}', but spvkit gives a Vulkan device only buffers, images and samplers`,
    );
    check(
      !binding.image?.multisampled,
      `${title} is a multisampled image, which spvkit gives only to the CPU engine: Vulkan cannot copy texels into one`,
    );
    check(
      binding.binding <= HIGHEST_BINDING,
      `the binding number ${binding.binding} is over the limit of ${HIGHEST_BINDING} on a Vulkan device`,
    );
    const kinds = kindsOf(used.filter((other) => keyOf(other) === key));
    const [first, second] = kinds
      .sort()
      .reverse()
      .map((kind) => kind.replaceAll('-', ' '));
    check(!second, `the binding ${key} is both a ${first} and a ${second}, but on a Vulkan device it has one kind`);
  }
}

/** The validator sees only the defaults of specialisation constants. */
export function refuseSpecialisedShapes(analysed: AnalysedModule): void {
  const { types, constants, names } = analysed;
  for (const { opcode, operands } of analysed.withOpcode(Op.TypeArray, Op.TypeVectorIdEXT)) {
    const length = constants.integer(operands[1]) ?? 1;
    const name = names.of(operands[1]);
    check(
      length > 0,
      `the length of ${opcode === Op.TypeArray ? 'an array' : 'a vector'}${name && `, '${name}',`} is ${length}, ` +
        'but it must be at least 1',
    );
  }
  for (const { type, operands } of analysed.withOpcode(Op.CooperativeMatrixMulAddKHR, Op.CooperativeMatrixMulAddNV)) {
    const [a, b, c, result] = [...operands.slice(0, 3).map((id) => types.of(id)), types.get(type)].map(
      ({ instruction }) => instruction.operands.slice(2, 4).map((id) => constants.integer(id)),
    );
    check(
      a[1] === b[0] && [c, result].every(([rows, columns]) => rows === a[0] && columns === b[1]),
      `matrices of ${a.join(' x ')} and ${b.join(' x ')} cannot be multiplied and added to one of ${c.join(' x ')}`,
    );
  }
}

export function refuseSpecialisedWorkgroup(analysed: AnalysedModule, entry: EntryPoint): void {
  const [x = 1, y = 1, z = 1] = workgroupSizeOf(analysed, entry)?.map((size) => size ?? 1) ?? [];
  const demand = (isMet: boolean, rule: string): void =>
    check(isMet, `the workgroup is ${x} x ${y} x ${z}, but ${rule}`);
  demand(Math.min(x, y, z) > 0, 'each side must be at least 1');
  if (entry.mode(ExecutionMode.DerivativeGroupQuadsKHR))
    demand(x % 2 === 0 && y % 2 === 0, 'derivatives in quads need even sizes along x and y');
  if (entry.mode(ExecutionMode.DerivativeGroupLinearKHR))
    demand((x * y * z) % 4 === 0, 'linear derivatives need a multiple of 4 invocations');
}

export function refuseWideIndices(analysed: AnalysedModule, entry: EntryPoint): void {
  const [first] = entry.mode(ExecutionMode.Shader64BitIndexingEXT) ? [] : wideIndicesIn(analysed);
  check(
    !first,
    `${first && opcodeName(first.opcode)} has a length or an offset of 64 bits, ` +
      'for which a Vulkan device needs the execution mode Shader64BitIndexingEXT',
  );
}

export function refuseStoredAddresses(module: Module): void {
  const types = new Types(module, Definitions.of(module));
  const loadsAddress = module.instructions.some(
    ({ opcode, type, operands }) =>
      opcode === Op.Load &&
      types.get(type).holds & Holds.PhysicalPointer &&
      BUFFER_MEMORY.includes(types.of(operands[0]).storage as StorageClass),
  );
  check(
    !loadsAddress,
    'the kernel reads a buffer reference from a buffer, ' +
      'but on a Vulkan device an address can come only from a push constant',
  );
}

/** In `pushed`, the addresses of the buffers that were given are zeros. */
export function refusePushedAddresses(
  scalars: readonly Placed[],
  pushed: Uint8Array,
  isEngineAddress: (address: bigint) => boolean,
): void {
  const view = new DataView(pushed.buffer, pushed.byteOffset, pushed.length);
  for (const { name, offset, type } of scalars) {
    if (type.size !== 8 || offset + 8 > pushed.length) continue;
    const value = view.getBigUint64(offset, true);
    const isAddress = type.format === undefined ? value > 0n : type.format === 'u64' && isEngineAddress(value);
    check(
      !isAddress,
      `the push constant '${name}' is an address of the CPU engine, which means nothing to a Vulkan device; ` +
        'give the buffer itself, by name',
    );
  }
}
