// Every form of instruction, with random operands, must read back as itself through a real disassembler.
import { Decoder, DecoderOptions, Mnemonic, OpKind, Register } from 'iced-x86';
import { expect, test } from 'vitest';
import { enter, leave, SYSTEM_V } from '../../src/engine/targets/x86/abi.ts';
import { Assembler, Label, NONE, Operands, RIP } from '../../src/engine/targets/x86/assembler.ts';
import { CMOV, Condition, Flag, SET, X } from '../../src/engine/targets/x86/forms.ts';

// The operands of each form in the manual's order. `r`, `v` and `m` are the fields reg, vvvv and r/m. A second letter
// gives the register: g general, d 32 bits, w 16, b 8, x XMM, h half the vector, q a quarter of it, k a mask; without
// one it is the whole vector. `!` is memory only, and `i` an immediate. The sizes follow the colon.
const SIGNATURES = {
  'rg mg:4,8': 'mov add or and sub xor cmp imul lzcnt tzcnt popcnt',
  'mg rg:1,2,4,8': 'movTo',
  'mg rg:1,4,8': 'test',
  'm! rg:1,2,4,8': 'xadd xchg cmpxchg',
  'mg i:4,8': 'movImm addImm orImm andImm xorImm cmpImm shlImm shrImm sarImm',
  'mg:4,8': 'neg div idiv',
  'rg mg i:4,8': 'imulImm',
  'rg mg vg:4,8': 'shlx shrx sarx',
  'vg mg:4,8': 'blsr',
  'rg m!:4,8': 'lea',
  'm!:4': 'prefetch',
  'mg rg:4,8': 'addTo',
  'rd mb:4': 'movzxByte',
  'rd mw:4': 'movzxWord',
  'rg md:8': 'movsxd',
  'rx mg:4,8': 'vmovd',
  'mg rx:4,8': 'vmovdTo',
  'rx m!:16': 'vmovss vmovsd',
  'm! rx:16': 'vmovssTo vmovsdTo',
  'r m:16,32,64': 'vmovups vsqrtps vcvtdq2ps vcvttps2dq',
  'm r:16,32,64': 'vmovupsTo',
  'rx vx m!:16': 'vmovhps',
  'rx vx md i:16': 'vpinsrd',
  'r v mx i:32,64': 'vinsertf128',
  'mx r i:32,64': 'vextractf128',
  'r mx:16,32,64': 'vbroadcastss vpbroadcastw',
  'r m!:32,64': 'vbroadcastf128',
  'r mq:16,32,64': 'vpmovzxbd',
  'r mh:16,32,64': 'vpmovzxwd vcvtph2ps',
  'mh r i:16,32,64': 'vcvtps2ph',
  'r m i:32,64': 'vpermq',
  'r m i:16,32,64': 'vpshufd vroundps vroundpd',
  'r v m i:16,32,64': 'vshufps',
  'r v m:16,32,64': `vpackusdw vpackuswb vunpcklps vunpckhps vpermilps vpaddd vpsubd vpmulld vpmuludq vpand vpandn vpor
    vpxor vpminsd vpminud vpmaxsd vpmaxud vpsllvd vpsrlvd vpsravd vaddps vaddpd vsubps vsubpd vmulps vdivps vdivpd vminps
    vmaxps vfmadd231ps vblendmps`,
  'v m i:16,32,64': 'vpslld vpsrld vpsrad',
  'r v m:16': `vaddss vaddsd vsubss vsubsd vmulss vmulsd vdivss vdivsd vminss vminsd vmaxss vmaxsd vsqrtss vsqrtsd
    vfmadd231ss vcvtss2sd vcvtsd2ss`,
  'r v m i:16': 'vroundss vroundsd',
  'r m:16': 'vucomiss vucomisd',
  'rx vx mg:4,8': 'vcvtsi2ss vcvtsi2sd',
  'rg mx:4,8': 'vcvttss2si vcvttsd2si',
  'r v m:16,32': 'vpcmpeqd vpcmpgtd',
  'r v m i:16,32': 'vcmpps',
  'rd m:16,32': 'vmovmskps',
  'rk v m i:16,32,64': 'vpcmpd vpcmpud vcmppsToMask',
  'r mk:16,32,64': 'vpmovm2d',
  'rk m:16,32,64': 'vpmovd2m',
  'rk md:4': 'kmovw',
  'rd mk:4': 'kmovwFrom',
  'mh r:16,32,64': 'vpmovdw',
  'mq r:16,32,64': 'vpmovdb',
  'r md:16,32,64': 'vpbroadcastd',
};
const ONLY_AVX2 = ['vpcmpeqd', 'vpcmpgtd', 'vcmpps', 'vmovmskps'];
const SPECIAL = ['vblendvps', 'vpgatherdd'];

/** What the same opcode is called with a 64-bit operand, or in the EVEX encoding. */
// biome-ignore format: a table
const ALIASES = {
  vmovq: 'vmovd', vpandd: 'vpand', vpandnd: 'vpandn', vpord: 'vpor', vpxord: 'vpxor',
  vinsertf32x4: 'vinsertf128', vextractf32x4: 'vextractf128', vbroadcastf32x4: 'vbroadcastf128',
  vrndscaleps: 'vroundps', vrndscalepd: 'vroundpd', vrndscaless: 'vroundss', vrndscalesd: 'vroundsd',
};

let state = 1;
function below(count) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return (state >>> 8) % count;
}
const oneOf = (choices) => choices[below(choices.length)];

function registerOf(kind, size, number) {
  const bytes = { g: size, d: 4, w: 2, b: 1, x: 16, h: Math.max(size / 2, 16), q: 16 }[kind] ?? size;
  if (kind === 'k') return Register.K0 + number;
  if (bytes === 1) return number < 4 ? Register.AL + number : Register.SPL + number - 4;
  return (
    { 2: Register.AX, 4: Register.EAX, 8: Register.RAX, 16: Register.XMM0, 32: Register.YMM0, 64: Register.ZMM0 }[
      bytes
    ] + number
  );
}

/** Gives the words that `describe` should have for it. */
function chooseAddress(operands) {
  const displacement = oneOf([0, 4, 64, 100, -128, 127, 128, 4064, 8128, 8192, 2 ** 31 - 1, -70_000]);
  if (below(8) === 0) {
    Object.assign(operands, { base: RIP, displacement: displacement & 0xffff });
    return `code ${operands.displacement}`;
  }
  const index = oneOf([NONE, NONE, 0, 1, 5, 7, 8, 12, 13, 15]);
  Object.assign(operands, { base: below(16), index, scale: index === NONE ? 1 : oneOf([1, 2, 4, 8]), displacement });
  return `${Register.RAX + operands.base} ${index === NONE ? 0 : Register.RAX + index} ${operands.scale} ${displacement}`;
}

function describe(instruction) {
  const operands = Array.from({ length: instruction.opCount }, (_, i) => {
    const kind = instruction.opKind(i);
    if (kind === OpKind.Register) return instruction.opRegister(i);
    if (kind === OpKind.NearBranch64) return `code ${instruction.nearBranchTarget}`;
    if (kind !== OpKind.Memory) return `#${BigInt.asIntN(32, instruction.immediate(i))}`;
    if (instruction.isIpRelMemoryOperand) return `code ${instruction.ipRelMemoryAddress}`;
    const { memoryBase, memoryIndex, memoryIndexScale, memoryDisplacement } = instruction;
    return `${memoryBase} ${memoryIndex} ${memoryIndexScale} ${BigInt.asIntN(32, memoryDisplacement)}`;
  });
  const name = Mnemonic[instruction.mnemonic].toLowerCase();
  const prefixes = [instruction.hasLockPrefix && 'lock', instruction.opMask === Register.K1 && 'masked'];
  return [...prefixes.filter(Boolean), ALIASES[name] ?? name, ...operands];
}

function disassemble(out) {
  const decoder = new Decoder(64, out.bytes.slice(), DecoderOptions.None);
  return decoder.decodeAll().map(describe);
}

function check(form, signature, mostVectors) {
  const [fields, sizes] = signature.split(':');
  const [out, expected] = [new Assembler(), []];
  for (let round = 0; round < 150; round++) {
    const operands = new Operands().reset(Number(oneOf(sizes.split(','))));
    const words = fields.split(' ').map(([field, kind]) => {
      if (field === 'i') {
        operands.immediate = form.flags & Flag.Imm32 ? oneOf([0, 5, -1, 127, 128, -129, 2 ** 31 - 1]) : below(32);
        return `#${operands.immediate}`;
      }
      if (field === 'm' && (kind === '!' || (below(2) === 0 && !(form.flags & Flag.RegisterOnly))))
        return chooseAddress(operands);
      const number = kind === 'k' ? 1 + below(7) : below('gdwb'.includes(kind) ? 16 : mostVectors);
      operands[{ r: 'reg', v: 'v', m: 'rm' }[field]] = number;
      return registerOf(kind, operands.size, number);
    });
    out.emit(form, operands);
    expected.push([...(form.flags & Flag.Lock ? ['lock'] : []), form.name, ...words]);
  }
  expect(disassemble(out)).toEqual(expected);
}

const rows = Object.entries(SIGNATURES).flatMap(([signature, keys]) =>
  keys.split(/\s+/).map((key) => [key, signature]),
);

test('every form has a signature here', () => {
  expect([...rows.map(([key]) => key), ...SPECIAL].sort()).toEqual(Object.keys(X).sort());
});

test.each(rows)('%s', (key, signature) => check(X[key], signature, ONLY_AVX2.includes(key) ? 16 : 32));

test('moves and sets on every condition', () => {
  for (const form of CMOV) check(form, 'rg mg:4,8');
  for (const form of SET) check(form, 'mb:4');
});

test('blends and gathers', () => {
  const out = new Assembler();
  const emit = (form, size, fields) => out.emit(form, Object.assign(new Operands().reset(size), fields));
  const gather = { base: 0, displacement: 5, isGather: true };
  emit(X.vblendvps, 32, { reg: 9, v: 2, rm: 11, immediate: 13 << 4, hasImmediate: true });
  emit(X.vblendvps, 16, { reg: 1, v: 10, base: RIP, displacement: 64, immediate: 3 << 4, hasImmediate: true });
  emit(X.vblendmps, 64, { reg: 20, v: 3, rm: 31, mask: 1 });
  emit(X.vpgatherdd, 32, { ...gather, reg: 3, v: 14, index: 4 });
  emit(X.vpgatherdd, 64, { ...gather, reg: 17, index: 28, mask: 1 });
  const { XMM0, YMM0, ZMM0, RAX } = Register;
  expect(disassemble(out)).toEqual([
    ['vblendvps', YMM0 + 9, YMM0 + 2, YMM0 + 11, YMM0 + 13],
    ['vblendvps', XMM0 + 1, XMM0 + 10, 'code 64', XMM0 + 3],
    ['masked', 'vblendmps', ZMM0 + 20, ZMM0 + 3, ZMM0 + 31],
    ['vpgatherdd', YMM0 + 3, `${RAX} ${YMM0 + 4} 1 5`, YMM0 + 14],
    ['masked', 'vpgatherdd', ZMM0 + 17, `${RAX} ${ZMM0 + 28} 1 5`],
  ]);
});

test('jumps reach their labels, forwards and back, near and far', () => {
  const [out, top, end] = [new Assembler(), new Label(), new Label()];
  out.bind(top);
  out.jump(end, Condition.Less);
  out.jump(top, Condition.Above);
  out.addressToRax(end);
  for (const bytes of [16, 32, 256]) out.align(bytes);
  out.jump(top);
  out.jump(top, Condition.NotEqual);
  out.bind(end);
  const there = `code ${out.length}`;
  expect(disassemble(out).filter(([name]) => name !== 'nop')).toEqual([
    ['jl', there],
    ['ja', 'code 0'],
    ['lea', Register.RAX, there],
    ['jmp', 'code 0'],
    ['jne', 'code 0'],
  ]);
});

test('a kernel gives back the registers that it saved', () => {
  const [out, start] = [new Assembler(), new Label()];
  enter(out, SYSTEM_V, start);
  out.bind(start);
  leave(out, SYSTEM_V);
  const all = disassemble(out);
  const named = (wanted) => all.filter(([name]) => name === wanted).map(([, register]) => Register[register]);
  expect(named('push')).toEqual(['RBX', 'RBP', 'R12', 'R13', 'R14', 'R15']);
  expect(named('pop')).toEqual(named('push').reverse());
  expect(all.slice(-2)).toEqual([['vzeroupper'], ['ret']]);
});
