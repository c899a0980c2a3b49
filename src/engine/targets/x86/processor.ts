// Asks the processor which instructions it has, and the system whether it keeps their registers.
import type { Convention } from './abi.js';
import { Assembler, Gpr, Operands } from './assembler.js';
import { X } from './forms.js';
import { functionAt, type Koffi } from './koffi.js';
import type { CodePages } from './pages.js';

const CPUID = [0x0f, 0xa2];
const XGETBV = [0x0f, 0x01, 0xd0];
const RETURN = 0xc3;

/** The leaf of `cpuid`, the register and the bit. */
type Feature = readonly [leaf: number, register: Gpr, bit: number];

const EXTENDED = 0x8000_0001 | 0;

// biome-ignore format: a table
const NEEDED: Readonly<Record<string, Feature>> = {
  XSAVE: [1, Gpr.Rcx, 27], AVX: [1, Gpr.Rcx, 28], FMA: [1, Gpr.Rcx, 12], F16C: [1, Gpr.Rcx, 29], POPCNT: [1, Gpr.Rcx, 23],
  AVX2: [7, Gpr.Rbx, 5], BMI1: [7, Gpr.Rbx, 3], BMI2: [7, Gpr.Rbx, 8], LZCNT: [EXTENDED, Gpr.Rcx, 5],
};

/** F, DQ, BW and VL. With VBMI2 too it is no older than Ice Lake, before which these instructions lower the clock. */
// biome-ignore format: a table
const AVX_512: readonly Feature[] = [[7, Gpr.Rbx, 16], [7, Gpr.Rbx, 17], [7, Gpr.Rbx, 30], [7, Gpr.Rbx, 31], [7, Gpr.Rcx, 6]];

/** Bits of the register that says what the system saves. */
const [SAVES_AVX, SAVES_AVX_512] = [0b110, 0b1110_0110];

export interface Processor {
  /** The names of the extensions that are needed and missing. */
  readonly missing: readonly string[];
  readonly hasAvx512: boolean;
}

export function askProcessor(
  koffi: Koffi,
  map: (code: Uint8Array) => CodePages,
  { firstArgument }: Convention,
): Processor {
  const answers = new Map<string, number>();
  const run = (instruction: number[], register: Gpr, leaf: number): number => {
    const out = new Assembler();
    out.push(Gpr.Rbx);
    out.emit(X.mov, Object.assign(new Operands(), { reg: Gpr.Rax, rm: firstArgument }));
    out.emit(X.xor, Object.assign(new Operands(), { reg: Gpr.Rcx, rm: Gpr.Rcx }));
    out.raw(...instruction);
    out.emit(X.mov, Object.assign(new Operands(), { reg: Gpr.Rax, rm: register }));
    out.pop(Gpr.Rbx);
    out.raw(RETURN);
    const pages = map(out.bytes);
    const answer = functionAt(koffi, pages.address)(leaf >>> 0);
    pages.free();
    return answer;
  };
  const has = ([leaf, register, bit]: Feature): boolean => {
    const key = `${leaf} ${register}`;
    if (!answers.has(key)) answers.set(key, run(CPUID, register, leaf));
    return (((answers.get(key) as number) >> bit) & 1) === 1;
  };
  const saved = has(NEEDED.XSAVE) ? run(XGETBV, Gpr.Rax, 0) : 0;
  const missing = Object.keys(NEEDED).filter(
    (name) => !has(NEEDED[name]) || (name === 'AVX' && (~saved & SAVES_AVX) !== 0),
  );
  return { missing, hasAvx512: AVX_512.every(has) && (~saved & SAVES_AVX_512) === 0 };
}
