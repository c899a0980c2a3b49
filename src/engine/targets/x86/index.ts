// The x86-64 target: AVX2, FMA and F16C, and AVX-512 where the processor has it.
import { listed } from '../../../base/words.js';
import type { Region } from '../../ir/nodes.js';
import { canShareMemory } from '../../memory-map.js';
import type { Target } from '../target.js';
import { SYSTEM_V } from './abi.js';
import { allocateAndEncode, type MachineCode } from './allocator.js';
import { koffiAt } from './instance.js';
import { requireFrom } from './koffi.js';
import { machineFor } from './machine.js';
import { ANONYMOUS, pageMapper } from './pages.js';
import { askProcessor } from './processor.js';
import { selectInstructions } from './statements.js';

/** With AVX2, sixteen lanes take two registers for each value. That hides latency, but only a small kernel has room. */
const MOST_INSTRUCTIONS_IN_PAIRS = 200;

function encodeNative(root: Region, lanes: number, hasAvx512: boolean): MachineCode {
  return allocateAndEncode(selectInstructions(root, lanes, hasAvx512), hasAvx512 ? 32 : 16, SYSTEM_V);
}

function findKoffi(): string {
  try {
    const path = requireFrom(import.meta.url).resolve('koffi');
    koffiAt(path);
    return path;
  } catch (failure) {
    throw new Error(`it needs the package koffi, which cannot be loaded: ${(failure as Error).message.split('\n')[0]}`);
  }
}

/** Throws the reason if it cannot work here, as the rest of a sentence. */
export function openNativeTarget(mayUseAvx512: boolean): Target {
  const { process } = globalThis;
  if (!process?.getBuiltinModule || !canShareMemory()) throw new Error('it needs Node 20.16 or later');
  if (process.arch !== 'x64' || !(process.platform in ANONYMOUS))
    throw new Error(`it needs x86-64 and Linux or macOS, and this is ${process.arch} and ${process.platform}`);
  const ffiPath = findKoffi();
  const map = pageMapper(koffiAt(ffiPath));
  const processor = askProcessor(koffiAt(ffiPath), map, SYSTEM_V);
  if (processor.missing.length > 0) throw new Error(`this processor has no ${listed(processor.missing)}`);
  const hasAvx512 = processor.hasAvx512 && mayUseAvx512;
  return {
    name: 'native',
    canPause: true,
    machine: machineFor(hasAvx512),
    lanesFor: (instructions) => (hasAvx512 || instructions <= MOST_INSTRUCTIONS_IN_PAIRS ? 16 : 8),
    compile(root, lanes) {
      const { bytes, entry, contextBytes } = encodeNative(root, lanes, hasAvx512);
      const { address, free } = map(bytes);
      return { executable: { backend: 'native', entry: address + BigInt(entry), contextBytes, ffiPath }, free };
    },
  };
}
