export const enum ValueType {
  I32 = 0x7f,
  I64 = 0x7e,
  F32 = 0x7d,
  F64 = 0x7c,
  V128 = 0x7b,
}

/** The type of a block that leaves nothing on the stack. */
export const NO_RESULT = 0x40;

/** The instructions in use. A prefix is in the high byte. The unsigned form of a conversion follows its signed one. */
// biome-ignore format: a table
export const enum Wasm {
  Block = 0x02, Loop = 0x03, If = 0x04, Else = 0x05, End = 0x0b, Br = 0x0c, BrIf = 0x0d, Call = 0x10, Select = 0x1b,
  LocalGet = 0x20, LocalSet = 0x21, LocalTee = 0x22, GlobalGet = 0x23, GlobalSet = 0x24,
  I32Load = 0x28, I64Load = 0x29, F32Load = 0x2a, F64Load = 0x2b, I32Load8U = 0x2d, I32Load16U = 0x2f,
  I32Store = 0x36, I64Store = 0x37, F32Store = 0x38, F64Store = 0x39, I32Store8 = 0x3a, I32Store16 = 0x3b,
  I32Const = 0x41, I64Const = 0x42, F32Const = 0x43, F64Const = 0x44,
  I32Eqz = 0x45, I32Eq = 0x46, I32Ne = 0x47, I32LtS = 0x48, I32LtU = 0x49, I32LeS = 0x4c, I32LeU = 0x4d,
  I64Eq = 0x51, I64Ne = 0x52, I64LtS = 0x53, I64LtU = 0x54, I64LeS = 0x57, I64LeU = 0x58,
  F32Eq = 0x5b, F32Ne = 0x5c, F32Lt = 0x5d, F32Le = 0x5f, F64Eq = 0x61, F64Ne = 0x62, F64Lt = 0x63, F64Le = 0x65,
  I32Clz = 0x67, I32Ctz = 0x68, I32Popcnt = 0x69, I32Add = 0x6a, I32Sub = 0x6b, I32Mul = 0x6c, I32DivS = 0x6d,
  I32DivU = 0x6e, I32RemS = 0x6f, I32RemU = 0x70, I32And = 0x71, I32Or = 0x72, I32Xor = 0x73, I32Shl = 0x74,
  I32ShrS = 0x75, I32ShrU = 0x76,
  I64Clz = 0x79, I64Ctz = 0x7a, I64Popcnt = 0x7b, I64Add = 0x7c, I64Sub = 0x7d, I64Mul = 0x7e, I64DivS = 0x7f,
  I64DivU = 0x80, I64RemS = 0x81, I64RemU = 0x82, I64And = 0x83, I64Or = 0x84, I64Xor = 0x85, I64Shl = 0x86,
  I64ShrS = 0x87, I64ShrU = 0x88,
  F32Abs = 0x8b, F32Neg = 0x8c, F32Ceil = 0x8d, F32Floor = 0x8e, F32Trunc = 0x8f, F32Nearest = 0x90,
  F32Sqrt = 0x91, F32Add = 0x92, F32Sub = 0x93, F32Mul = 0x94, F32Div = 0x95,
  F64Abs = 0x99, F64Neg = 0x9a, F64Ceil = 0x9b, F64Floor = 0x9c, F64Trunc = 0x9d, F64Nearest = 0x9e,
  F64Sqrt = 0x9f, F64Add = 0xa0, F64Sub = 0xa1, F64Mul = 0xa2, F64Div = 0xa3,
  I32WrapI64 = 0xa7, I64ExtendI32S = 0xac, I64ExtendI32U = 0xad, F32ConvertI32S = 0xb2, F32ConvertI64S = 0xb4,
  F32DemoteF64 = 0xb6, F64ConvertI32S = 0xb7, F64ConvertI64S = 0xb9, F64PromoteF32 = 0xbb,
  I32ReinterpretF32 = 0xbc, I64ReinterpretF64 = 0xbd, F32ReinterpretI32 = 0xbe, F64ReinterpretI64 = 0xbf,

  I32TruncSatF32S = 0xfc00, I32TruncSatF64S = 0xfc02, I64TruncSatF32S = 0xfc04, I64TruncSatF64S = 0xfc06,

  V128Load = 0xfd00, V128Load16x4U = 0xfd04, V128Load32Splat = 0xfd09, V128Store = 0xfd0b,
  V128Const = 0xfd0c, I8x16Shuffle = 0xfd0d,
  I32x4Splat = 0xfd11, F32x4Splat = 0xfd13, I32x4ExtractLane = 0xfd1b, I32x4ReplaceLane = 0xfd1c,
  F32x4ExtractLane = 0xfd1f, F32x4ReplaceLane = 0xfd20,
  I32x4Eq = 0xfd37, I32x4Ne = 0xfd38, I32x4LtS = 0xfd39, I32x4LtU = 0xfd3a, I32x4LeS = 0xfd3d, I32x4LeU = 0xfd3e,
  F32x4Eq = 0xfd41, F32x4Ne = 0xfd42, F32x4Lt = 0xfd43, F32x4Le = 0xfd45,
  V128Not = 0xfd4d, V128And = 0xfd4e, V128AndNot = 0xfd4f, V128Or = 0xfd50, V128Xor = 0xfd51, V128Bitselect = 0xfd52,
  V128Load8Lane = 0xfd54, V128Load16Lane = 0xfd55, V128Load32Lane = 0xfd56, V128Load32Zero = 0xfd5c,
  V128Store8Lane = 0xfd58, V128Store16Lane = 0xfd59, V128Store32Lane = 0xfd5a, V128Store64Lane = 0xfd5b,
  F32x4Ceil = 0xfd67, F32x4Floor = 0xfd68, F32x4Trunc = 0xfd69, F32x4Nearest = 0xfd6a,
  I8x16NarrowI16x8U = 0xfd66, I16x8NarrowI32x4U = 0xfd86, I16x8ExtendLowI8x16U = 0xfd89, I32x4ExtendLowI16x8U = 0xfda9,
  I32x4Bitmask = 0xfda4, I32x4Shl = 0xfdab, I32x4ShrS = 0xfdac, I32x4ShrU = 0xfdad, I32x4Add = 0xfdae, I32x4Sub = 0xfdb1,
  I64x2ExtmulLowI32x4U = 0xfdde, I64x2ExtmulHighI32x4U = 0xfddf,
  I32x4Mul = 0xfdb5, I32x4MinS = 0xfdb6, I32x4MinU = 0xfdb7, I32x4MaxS = 0xfdb8, I32x4MaxU = 0xfdb9,
  F32x4Abs = 0xfde0, F32x4Neg = 0xfde1, F32x4Sqrt = 0xfde3, F32x4Add = 0xfde4, F32x4Sub = 0xfde5, F32x4Mul = 0xfde6,
  F32x4Div = 0xfde7, F32x4Pmin = 0xfdea, F32x4Pmax = 0xfdeb, I32x4TruncSatF32x4S = 0xfdf8, F32x4ConvertI32x4S = 0xfdfa,

  // Each is for 32 bits. The next three codes are for 64, 8 and 16.
  AtomicLoad = 0xfe10, AtomicAdd = 0xfe1e, AtomicAnd = 0xfe2c, AtomicOr = 0xfe33, AtomicXor = 0xfe3a,
  AtomicExchange = 0xfe41, AtomicCompareExchange = 0xfe48,
}
