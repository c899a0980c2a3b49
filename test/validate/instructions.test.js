// The rules of single instructions that no extension brings.
import { rules, withBuffer } from '../support/modules.js';

// biome-ignore format: a table
rules('arithmetic', {
  globals: `%pair = OpTypeStruct %u32 %u32 %bvec2 = OpTypeVector %bool 2 %mat = OpTypeMatrix %vec3 2 %tall = OpTypeMatrix %vec2 3
    %m = OpConstantNull %mat %w2 = OpConstantNull %uvec2`,
  body: `%a = OpUDiv %u32 %u8 %u2 %b = OpIAddCarry %pair %u1 %u2 %c = OpDot %f32 %v3 %v3 %d = OpTranspose %tall %m
    %e = OpOuterProduct %mat %v3 %v2 %f = OpVectorTimesScalar %vec2 %v2 %f1 %g = OpShiftLeftLogical %uvec2 %w2 %w2
    %h = OpFOrdLessThan %bvec2 %v2 %v2 %i = OpAny %bool %h %j = OpLogicalNot %bool %true %k = OpConvertUToF %f32 %u3
    %l = OpBitFieldUExtract %u32 %u8 %u1 %u4 %n = OpFNegate %f32 %f1`,
}, [
  ['OpUDiv %u32', 'OpUDiv %i32', 'the result must be an integer or a vector of them, unsigned, not %int'],
  ['OpIAddCarry %pair', 'OpIAddCarry %uvec2', 'the result must be a struct of two members of one type, an integer or a vector of them, unsigned, not %v2uint'],
  ['%f32 %v3 %v3', '%f32 %v3 %v2', 'must have type %v3float, not %v2float'],
  ['OpTranspose %tall', 'OpTranspose %mat', "must have the result's components, with rows and columns exchanged"],
  ['%mat %v3 %v2', '%mat %v2 %v3', 'a %v2float times a %v3float does not make a %mat2v3float'],
  ['%vec2 %v2 %f1', '%vec2 %v2 %u1', "must be of the type of the result's components"],
  ['%w2 %w2', '%w2 %u1', 'must be an integer or a vector of them, with as many components as the result'],
  ['OpFOrdLessThan %bvec2 %v2 %v2', 'OpFOrdLessThan %bvec2 %v3 %v3', 'must be a float or a vector of them, with as many components as the result'],
  ['OpAny %bool %h', 'OpAny %bool %true', 'must be a vector of booleans'],
  ['OpLogicalNot %bool %true', 'OpLogicalNot %bool %u1', "must be of the result's type"],
  ['OpConvertUToF %f32 %u3', 'OpConvertUToF %f32 %f1', 'must be an integer or a vector of them, or a cooperative matrix'],
  ['OpConvertUToF %f32 %u3', 'OpUConvert %u32 %u3', 'must differ from the result in its width'],
  ['OpConvertUToF %f32 %u3', 'OpFConvert %f32 %f1', 'must differ from the result in its float format'],
  ['%u8 %u1 %u4', '%u8 %w2 %u4', 'must be an integer'],
  ['OpFNegate %f32', 'OpSNegate %f32', 'the result must be an integer or a vector of them, not %float'],
]);

// biome-ignore format: a table
rules('composites', {
  globals: '%two = OpTypeArray %f32 %u2 %record = OpTypeStruct %u32 %two %twin = OpTypeStruct %u32 %two',
  body: `%a = OpCompositeConstruct %two %f1 %f1 %b = OpCompositeConstruct %record %u1 %a %c = OpCompositeInsert %record %f1 %b 1 0
    %d = OpCopyLogical %twin %c %e = OpVectorExtractDynamic %f32 %v4 %u1 %f = OpVectorInsertDynamic %vec3 %v3 %e %u2
    %g = OpCopyObject %vec3 %f`,
}, [
  ['%two %f1 %f1', '%two %f1', 'needs 2 constituents, not 1'],
  ['%record %u1 %a', '%record %a %u1', 'must have type %uint, not %_arr_float_uint_2'],
  ['%b 1 0', '%b 1 2', 'the index 2 is past the end of %_arr_float_uint_2, which has 2 parts'],
  ['%b 1 0', '%b 0', 'must have type %uint, not %float'],
  ['%b 1 0', '%b 1 0 0', 'there are too many indexes: %float has no parts'],
  ['OpCopyLogical %twin', 'OpCopyLogical %record', "must not have the result's own type"],
  ['OpCopyLogical %twin', 'OpCopyLogical %two', "must have the same members and elements as the result's type"],
  ['%f32 %v4 %u1', '%f32 %a %u1', 'must be a vector of numbers or booleans'],
  ['%v3 %e %u2', '%v3 %e %f1', 'must be an integer'],
  ['OpCopyObject %vec3', 'OpCopyObject %vec4', "must be of the result's type"],
]);

// biome-ignore format: a table
rules('GLSL.std.450', {
  globals: '%split = OpTypeStruct %f32 %i32 %square = OpTypeMatrix %vec2 2 %wide = OpTypeMatrix %vec2 3 %m = OpConstantNull %square %w = OpConstantNull %wide',
  body: `%a = OpExtInst %vec2 %glsl FClamp %v2 %v2 %v2 %b = OpExtInst %vec3 %glsl Cross %v3 %v3 %c = OpExtInst %f32 %glsl Determinant %m
    %d = OpExtInst %split %glsl FrexpStruct %f1 %e = OpExtInst %u32 %glsl PackHalf2x16 %v2 %f = OpExtInst %f32 %glsl Ldexp %f1 %u1
    %g = OpExtInst %u32 %glsl UMin %u1 %u2`,
}, [
  ['FClamp %v2 %v2 %v2', 'FClamp %v2 %f1 %f1', "must be of the result's type"],
  ['%vec3 %glsl Cross %v3 %v3', '%vec2 %glsl Cross %v2 %v2', 'the result must be a vector of 3 floats, not %v2float'],
  ['Determinant %m', 'Determinant %w', 'must be a square matrix'],
  ['%split = OpTypeStruct %f32 %i32', '%split = OpTypeStruct %f32 %f32', 'the result must be a struct of a %float and as many 32-bit integers'],
  ['PackHalf2x16 %v2', 'PackHalf2x16 %v4', 'must be a vector of 2 32-bit floats'],
  ['Ldexp %f1 %u1', 'Ldexp %f1 %f1', 'must be an integer or a vector of them, with as many components as the result'],
  ['UMin %u1 %u2', 'UMin %u1 %f1', "must be of integers as wide and as many as the result's"],
]);

// biome-ignore format: a table
rules('functions and their variables', {
  globals: '%toLocal = OpTypePointer Function %u32 %toPrivate = OpTypePointer Private %u32 %global = OpVariable %toPrivate Private %reader = OpTypeFunction %u32 %toLocal',
  body: '%local = OpVariable %toLocal Function %u1 %got = OpFunctionCall %u32 %read %local OpCopyMemory %global %local',
  after: '%read = OpFunction %u32 None %reader %p = OpFunctionParameter %toLocal %in = OpLabel %x = OpLoad %u32 %p OpReturnValue %x OpFunctionEnd',
}, [
  ['%toLocal Function %u1', '%toLocal Function %f1', 'must have type %uint, not %float'],
  ['%toLocal Function %u1', '%toPrivate Function', 'the storage class must be that of the result type, Private'],
  ['OpCopyMemory', '%late = OpVariable %toLocal Function OpCopyMemory', "variables must come first in their function's first block"],
  ['OpCopyMemory %global %local', 'OpCopyMemory %global %u1', 'must be a pointer'],
  ['%read %local', '%read %global', 'must have type %_ptr_Function_uint, not %_ptr_Private_uint'],
  ['OpFunctionCall %u32', 'OpFunctionCall %f32', 'the result type must be %uint, not %float'],
  ['OpReturnValue %x', 'OpReturnValue %f1', 'must have type %uint, not %float'],
  ['OpReturnValue %x', 'OpReturn', 'this function must return a %uint'],
  ['OpFunctionParameter %toLocal', 'OpFunctionParameter %toPrivate', "the function's type gives this parameter the type %_ptr_Function_uint"],
  ['%x = OpLoad %u32 %p', '%x = OpLoad %u32 %p %q = OpSelect %toLocal %true %p %p', 'a pointer to Function memory cannot be chosen at run time'],
  ['%x = OpLoad %u32 %p', '%x = OpLoad %u32 %p %y = OpLoad %f32 %p', 'the result type must be %uint, not %float'],
]);

// biome-ignore format: a table
rules('atomics', withBuffer({
  globals: `%toWord = OpTypePointer Workgroup %u32 %word = OpVariable %toWord Workgroup %toOwn = OpTypePointer Private %u32
    %own = OpVariable %toOwn Private %acquire = OpConstant %u32 258 %release = OpConstant %u32 260`,
  body: `%a = OpAtomicLoad %u32 %word %u2 %acquire OpAtomicStore %word %u2 %release %a
    %b = OpAtomicCompareExchange %u32 %word %u2 %u0 %u0 %u3 %u4 %c = OpAtomicExchange %f32 %first %u1 %u0 %f1`,
}), [
  ['%word %u2 %acquire', '%word %u2 %release', 'cannot release here'],
  ['%word %u2 %release', '%word %u2 %acquire', 'cannot acquire here'],
  ['OpAtomicLoad %u32 %word', 'OpAtomicLoad %u32 %own', 'must be a pointer to Uniform, Workgroup'],
  ['%word %u2 %acquire', '%word %u0 %acquire', 'is the scope CrossDevice, which Vulkan does not have'],
  ['%u2 %u0 %u0 %u3', '%u2 %u0 %release %u3', 'cannot release when the comparison fails'],
  ['%u3 %u4', '%u3 %f1', 'must have type %uint, not %float'],
  ['%u2 %u0 %u0 %u3', '%a %u0 %u0 %u3', 'must be an OpConstant'],
  ['OpAtomicExchange %f32', 'OpAtomicIAdd %f32', 'the result must be an integer, not %float'],
]);

// biome-ignore format: a table
rules('a uniform block', {
  decorations: `OpDecorate %block Block OpMemberDecorate %block 0 Offset 0 OpMemberDecorate %block 1 Offset 16
    OpMemberDecorate %block 2 Offset 48 OpMemberDecorate %block 2 ColMajor OpMemberDecorate %block 2 MatrixStride 16
    OpDecorate %two ArrayStride 16 OpDecorate %data DescriptorSet 0 OpDecorate %data Binding 0`,
  globals: `%two = OpTypeArray %f32 %u2 %mat = OpTypeMatrix %vec4 2 %block = OpTypeStruct %vec3 %two %mat
    %toBlock = OpTypePointer Uniform %block %toVec3 = OpTypePointer Uniform %vec3 %data = OpVariable %toBlock Uniform`,
  body: '%p = OpAccessChain %toVec3 %data %u0 %x = OpLoad %vec3 %p',
}, [
  ['OpDecorate %block Block', '', 'a struct in Uniform memory must be decorated Block'],
  ['OpMemberDecorate %block 1 Offset 16', '', 'this type is laid out explicitly, so its member 1 needs an Offset'],
  ['1 Offset 16', '1 Offset 12', 'member 1 is at 12, which must be a multiple of 16, in std140 layout'],
  ['2 Offset 48', '2 Offset 32', 'member 2 is at 32, but the one before it reaches to 48, in std140 layout'],
  ['ArrayStride 16', 'ArrayStride 4', 'the stride of 4 must be a multiple of 16, in std140 layout'],
  ['OpMemberDecorate %block 2 MatrixStride 16', '', 'this type is laid out explicitly, so its member 2 needs a MatrixStride'],
  ['OpMemberDecorate %block 2 ColMajor', '', 'this type is laid out explicitly, so its member 2 needs RowMajor or ColMajor'],
  ['2 ColMajor', '3 ColMajor', 'has 3 members, so there is no member 3'],
  ['%vec3 %two %mat', '%vec3 %two %mat %bool', 'a boolean cannot be kept in Uniform memory'],
  ['%x = OpLoad %vec3 %p', 'OpStore %p %v3', 'points into a uniform block, which is read-only'],
  ['%p = OpAccessChain %toVec3 %data %u0', '%i = OpIAdd %u32 %u0 %u0 %p = OpAccessChain %toVec3 %data %i', 'selects a member, so it must be an OpConstant'],
]);

// biome-ignore format: a table
rules('buffer references', {
  needs: 'Int64 PhysicalStorageBufferAddresses',
  globals: '%u64 = OpTypeInt 64 0 %address = OpConstant %u64 256 %far = OpTypePointer PhysicalStorageBuffer %f32',
  body: '%p = OpConvertUToPtr %far %address %x = OpLoad %f32 %p Aligned 4 %back = OpConvertPtrToU %u64 %p',
}, [
  [' Aligned 4', '', 'an access through a PhysicalStorageBuffer pointer needs the operand Aligned'],
  ['%far %address', '%far %u1', 'an address has 64 bits'],
  ['OpConvertPtrToU %u64', 'OpConvertPtrToU %f32', 'the result must be an integer, unsigned, not %float'],
  ['OpMemoryModel PhysicalStorageBuffer64', 'OpMemoryModel Logical', 'the result of this cannot be a logical pointer'],
]);
