// The x86-64 instructions in use. One row serves every size, and both of the vector encodings, VEX and EVEX.

export enum Flag {
  /** It has no legacy encoding. */
  Vex = 1 << 0,
  /** It exists only with AVX-512. */
  Evex = 1 << 1,
  /** It sets W whatever its size. Other forms set it for a size of 64 bits. */
  Wide = 1 << 2,
  /** Its size is that of a general register, though it has a vector encoding. */
  General = 1 << 3,
  /** The result goes to the register or memory operand, or to the one that VEX adds. Otherwise it goes to `reg`. */
  ToRm = 1 << 4,
  ToV = 1 << 5,
  /** Its `rm` cannot be memory. */
  RegisterOnly = 1 << 6,
  Commutes = 1 << 7,
  Imm8 = 1 << 8,
  Imm32 = 1 << 9,
  /** Its memory operand is a whole vector, or one word. EVEX scales short displacements by that. */
  Whole = 1 << 10,
  Word = 1 << 11,
  Lock = 1 << 12,
  /** Its `rm` is one byte. */
  ByteRm = 1 << 13,
}

export interface Form {
  readonly name: string;
  /** 0x66, 0xf2, 0xf3 or 0. */
  readonly prefix: number;
  /** 0 for a one-byte opcode, then 1 to 3 for 0F, 0F38 and 0F3A. */
  readonly map: number;
  readonly opcode: number;
  /** What stands in `reg` if that is a part of the opcode, or -1. */
  readonly digit: number;
  readonly flags: number;
}

const MAPS: Readonly<Record<string, number>> = { '': 0, '0F': 1, '0F38': 2, '0F3A': 3 };

/** The encoding is written as in the manuals, such as `66 0F38 40` or `0F 72 /6`. */
function form(name: string, encoding: string, flags = 0): Form {
  const [, prefix = '0', map = '', opcode, digit = '-1'] =
    /^(?:(66|F2|F3) )?(?:(0F|0F38|0F3A) )?(\w\w)(?: \/(\d))?$/.exec(encoding) as string[];
  const [hexPrefix, hexOpcode] = [prefix, opcode].map((text) => Number.parseInt(text, 16));
  return { name, prefix: hexPrefix, map: MAPS[map], opcode: hexOpcode, digit: Number(digit), flags };
}

const { Vex, Evex, Wide, General, ToRm, ToV, RegisterOnly, Commutes, Imm8, Imm32, Whole, Word, Lock, ByteRm } = Flag;
const PACKED = Vex | Whole;
const SYMMETRIC = PACKED | Commutes;
const ONLY_512 = Vex | Evex;

// biome-ignore format: a table
export const X = {
  mov: form('mov', '8B'), movTo: form('mov', '89', ToRm), movImm: form('mov', 'C7 /0', ToRm | Imm32),
  movzxByte: form('movzx', '0F B6', ByteRm), movzxWord: form('movzx', '0F B7'), movsxd: form('movsxd', '63', Wide),
  addTo: form('add', '01', ToRm), lea: form('lea', '8D'), prefetch: form('prefetcht0', '0F 18 /1'),
  add: form('add', '03', Commutes), or: form('or', '0B', Commutes), and: form('and', '23', Commutes),
  sub: form('sub', '2B'), xor: form('xor', '33', Commutes), cmp: form('cmp', '3B'), test: form('test', '85'),
  addImm: form('add', '81 /0', ToRm | Imm32), orImm: form('or', '81 /1', ToRm | Imm32),
  andImm: form('and', '81 /4', ToRm | Imm32), xorImm: form('xor', '81 /6', ToRm | Imm32),
  cmpImm: form('cmp', '81 /7', Imm32),
  imul: form('imul', '0F AF', Commutes), imulImm: form('imul', '69', Imm32), neg: form('neg', 'F7 /3', ToRm),
  div: form('div', 'F7 /6'), idiv: form('idiv', 'F7 /7'),
  shlImm: form('shl', 'C1 /4', ToRm | Imm8), shrImm: form('shr', 'C1 /5', ToRm | Imm8),
  sarImm: form('sar', 'C1 /7', ToRm | Imm8),
  shlx: form('shlx', '66 0F38 F7', Vex | General), shrx: form('shrx', 'F2 0F38 F7', Vex | General),
  sarx: form('sarx', 'F3 0F38 F7', Vex | General), blsr: form('blsr', '0F38 F3 /1', Vex | General | ToV),
  lzcnt: form('lzcnt', 'F3 0F BD'), tzcnt: form('tzcnt', 'F3 0F BC'), popcnt: form('popcnt', 'F3 0F B8'),
  xadd: form('xadd', '0F C1', Lock), xchg: form('xchg', '87'), cmpxchg: form('cmpxchg', '0F B1', Lock),

  vmovd: form('vmovd', '66 0F 6E', Vex | General), vmovdTo: form('vmovd', '66 0F 7E', Vex | General | ToRm),
  vmovss: form('vmovss', 'F3 0F 10', Vex | Word), vmovssTo: form('vmovss', 'F3 0F 11', Vex | Word | ToRm),
  vmovsd: form('vmovsd', 'F2 0F 10', Vex | Wide), vmovsdTo: form('vmovsd', 'F2 0F 11', Vex | Wide | ToRm),
  vmovups: form('vmovups', '0F 10', PACKED), vmovupsTo: form('vmovups', '0F 11', PACKED | ToRm),
  vmovhps: form('vmovhps', '0F 16', Vex), vpinsrd: form('vpinsrd', '66 0F3A 22', Vex | Imm8),
  vinsertf128: form('vinsertf128', '66 0F3A 18', Vex | Imm8),
  vextractf128: form('vextractf128', '66 0F3A 19', Vex | Imm8 | ToRm),
  vbroadcastss: form('vbroadcastss', '66 0F38 18', Vex | Word), vpbroadcastw: form('vpbroadcastw', '66 0F38 79', Vex),
  vbroadcastf128: form('vbroadcastf128', '66 0F38 1A', Vex),
  vpmovzxbd: form('vpmovzxbd', '66 0F38 31', Vex), vpmovzxwd: form('vpmovzxwd', '66 0F38 33', Vex),
  vpackusdw: form('vpackusdw', '66 0F38 2B', PACKED), vpackuswb: form('vpackuswb', '66 0F 67', PACKED),
  vpermq: form('vpermq', '66 0F3A 00', PACKED | Wide | Imm8),
  vunpcklps: form('vunpcklps', '0F 14', PACKED), vunpckhps: form('vunpckhps', '0F 15', PACKED),
  vshufps: form('vshufps', '0F C6', PACKED | Imm8), vpshufd: form('vpshufd', '66 0F 70', PACKED | Imm8),
  vpermilps: form('vpermilps', '66 0F38 0C', PACKED), vpgatherdd: form('vpgatherdd', '66 0F38 90', Vex),

  vpaddd: form('vpaddd', '66 0F FE', SYMMETRIC), vpsubd: form('vpsubd', '66 0F FA', PACKED),
  vpmulld: form('vpmulld', '66 0F38 40', SYMMETRIC), vpmuludq: form('vpmuludq', '66 0F F4', SYMMETRIC | Wide),
  vpand: form('vpand', '66 0F DB', SYMMETRIC), vpandn: form('vpandn', '66 0F DF', PACKED),
  vpor: form('vpor', '66 0F EB', SYMMETRIC), vpxor: form('vpxor', '66 0F EF', SYMMETRIC),
  vpminsd: form('vpminsd', '66 0F38 39', SYMMETRIC), vpminud: form('vpminud', '66 0F38 3B', SYMMETRIC),
  vpmaxsd: form('vpmaxsd', '66 0F38 3D', SYMMETRIC), vpmaxud: form('vpmaxud', '66 0F38 3F', SYMMETRIC),
  vpsllvd: form('vpsllvd', '66 0F38 47', PACKED), vpsrlvd: form('vpsrlvd', '66 0F38 45', PACKED),
  vpsravd: form('vpsravd', '66 0F38 46', PACKED),
  vpslld: form('vpslld', '66 0F 72 /6', Vex | ToV | RegisterOnly | Imm8),
  vpsrld: form('vpsrld', '66 0F 72 /2', Vex | ToV | RegisterOnly | Imm8),
  vpsrad: form('vpsrad', '66 0F 72 /4', Vex | ToV | RegisterOnly | Imm8),

  vaddps: form('vaddps', '0F 58', SYMMETRIC), vaddss: form('vaddss', 'F3 0F 58', Vex | Commutes),
  vaddpd: form('vaddpd', '66 0F 58', SYMMETRIC | Wide), vaddsd: form('vaddsd', 'F2 0F 58', Vex | Commutes | Wide),
  vsubps: form('vsubps', '0F 5C', PACKED), vsubss: form('vsubss', 'F3 0F 5C', Vex),
  vsubpd: form('vsubpd', '66 0F 5C', PACKED | Wide), vsubsd: form('vsubsd', 'F2 0F 5C', Vex | Wide),
  vmulps: form('vmulps', '0F 59', SYMMETRIC), vmulss: form('vmulss', 'F3 0F 59', Vex | Commutes),
  vmulsd: form('vmulsd', 'F2 0F 59', Vex | Commutes | Wide),
  vdivps: form('vdivps', '0F 5E', PACKED), vdivss: form('vdivss', 'F3 0F 5E', Vex),
  vdivpd: form('vdivpd', '66 0F 5E', PACKED | Wide), vdivsd: form('vdivsd', 'F2 0F 5E', Vex | Wide),
  vminps: form('vminps', '0F 5D', PACKED), vminss: form('vminss', 'F3 0F 5D', Vex),
  vminsd: form('vminsd', 'F2 0F 5D', Vex | Wide),
  vmaxps: form('vmaxps', '0F 5F', PACKED), vmaxss: form('vmaxss', 'F3 0F 5F', Vex),
  vmaxsd: form('vmaxsd', 'F2 0F 5F', Vex | Wide),
  vsqrtps: form('vsqrtps', '0F 51', PACKED), vsqrtss: form('vsqrtss', 'F3 0F 51', Vex),
  vsqrtsd: form('vsqrtsd', 'F2 0F 51', Vex | Wide),
  vroundps: form('vroundps', '66 0F3A 08', PACKED | Imm8), vroundss: form('vroundss', '66 0F3A 0A', Vex | Imm8),
  vroundpd: form('vroundpd', '66 0F3A 09', PACKED | Imm8 | Wide),
  vroundsd: form('vroundsd', '66 0F3A 0B', Vex | Imm8 | Wide),
  vfmadd231ps: form('vfmadd231ps', '66 0F38 B8', SYMMETRIC), vfmadd231ss: form('vfmadd231ss', '66 0F38 B9', Vex | Commutes),
  vucomiss: form('vucomiss', '0F 2E', Vex), vucomisd: form('vucomisd', '66 0F 2E', Vex | Wide),

  vcvtdq2ps: form('vcvtdq2ps', '0F 5B', PACKED), vcvttps2dq: form('vcvttps2dq', 'F3 0F 5B', PACKED),
  vcvtsi2ss: form('vcvtsi2ss', 'F3 0F 2A', Vex | General), vcvtsi2sd: form('vcvtsi2sd', 'F2 0F 2A', Vex | General),
  vcvttss2si: form('vcvttss2si', 'F3 0F 2C', Vex | General), vcvttsd2si: form('vcvttsd2si', 'F2 0F 2C', Vex | General),
  vcvtss2sd: form('vcvtss2sd', 'F3 0F 5A', Vex), vcvtsd2ss: form('vcvtsd2ss', 'F2 0F 5A', Vex | Wide),
  vcvtph2ps: form('vcvtph2ps', '66 0F38 13', Vex), vcvtps2ph: form('vcvtps2ph', '66 0F3A 1D', Vex | Imm8 | ToRm),

  // With AVX2 a condition is a vector.
  vpcmpeqd: form('vpcmpeqd', '66 0F 76', SYMMETRIC), vpcmpgtd: form('vpcmpgtd', '66 0F 66', PACKED),
  vcmpps: form('vcmpps', '0F C2', PACKED | Imm8), vblendvps: form('vblendvps', '66 0F3A 4A', Vex),
  vmovmskps: form('vmovmskps', '0F 50', Vex | RegisterOnly),

  // With AVX-512 it passes through a mask register.
  vpcmpd: form('vpcmpd', '66 0F3A 1F', ONLY_512 | Whole | Imm8), vpcmpud: form('vpcmpud', '66 0F3A 1E', ONLY_512 | Whole | Imm8),
  vcmppsToMask: form('vcmpps', '0F C2', ONLY_512 | Whole | Imm8), vblendmps: form('vblendmps', '66 0F38 65', ONLY_512 | Whole),
  vpmovm2d: form('vpmovm2d', 'F3 0F38 38', ONLY_512 | RegisterOnly),
  vpmovd2m: form('vpmovd2m', 'F3 0F38 39', ONLY_512 | RegisterOnly),
  kmovw: form('kmovw', '0F 92', Vex | RegisterOnly), kmovwFrom: form('kmovw', '0F 93', Vex | RegisterOnly),
  vpmovdw: form('vpmovdw', 'F3 0F38 33', ONLY_512 | ToRm), vpmovdb: form('vpmovdb', 'F3 0F38 31', ONLY_512 | ToRm),
  vpbroadcastd: form('vpbroadcastd', '66 0F38 7C', ONLY_512 | RegisterOnly),
} as const;

/** A condition's opposite differs in the lowest bit. */
// biome-ignore format: a table
export const enum Condition {
  Below = 2, AboveOrEqual = 3, Equal = 4, NotEqual = 5, BelowOrEqual = 6, Above = 7,
  NoParity = 11, Less = 12, LessOrEqual = 14, Always = 16,
}

const SUFFIXES = ['o', 'no', 'b', 'ae', 'e', 'ne', 'be', 'a', 's', 'ns', 'p', 'np', 'l', 'ge', 'le', 'g'];

/** By condition. */
export const CMOV: readonly Form[] = SUFFIXES.map((suffix, i) => form(`cmov${suffix}`, `0F 4${i.toString(16)}`));
export const SET: readonly Form[] = SUFFIXES.map((suffix, i) =>
  form(`set${suffix}`, `0F 9${i.toString(16)} /0`, ToRm | ByteRm),
);
