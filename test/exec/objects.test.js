// Parts of the driver that are quicker to try without a program.
import { expect, test } from 'vitest';
import { DescriptorTable } from '../../src/hosts/vulkan/commands/heaps.ts';
import { ShaderModule } from '../../src/hosts/vulkan/commands/shaders.ts';
import { assemble, createBuffer } from '../../src/index.ts';

test("a heap's descriptor outlasts those of thousands of buffers that have gone, and theirs name nothing", () => {
  const table = new DescriptorTable();
  const kept = { storage: createBuffer(4) };
  const numbers = [table.numberOf(kept)];
  while (numbers.length < 3000) {
    const storage = createBuffer(4);
    numbers.push(table.numberOf({ storage }));
    storage.destroy();
  }
  expect(new Set(numbers).size).toBe(3000);
  expect(table.allIn(createBuffer(Uint32Array.from(numbers))).filter(Boolean)).toEqual([kept]);
  expect(table.descriptors.size).toBeLessThan(1100);
});

test('constants of two types may share a number, if its bytes mean the same to both', () => {
  const { spirv } = assemble(`OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %signed SpecId 3
OpDecorate %unsigned SpecId 3
%void = OpTypeVoid
%function = OpTypeFunction %void
%int = OpTypeInt 32 1
%uint = OpTypeInt 32 0
%signed = OpSpecConstant %int 0
%unsigned = OpSpecConstant %uint 0
%main = OpFunction %void None %function
%start = OpLabel
OpReturn
OpFunctionEnd`);
  const module = new ShaderModule(new Uint8Array(spirv.buffer));
  const pMapEntries = [{ constantID: 3, offset: 0, size: 4 }];
  const valuesFor = (word) => module.specValues({ pMapEntries, pData: new Uint8Array(Int32Array.of(word).buffer) });
  expect(valuesFor(7)).toEqual({ 3: 7 });
  expect(() => valuesFor(-1)).toThrow('constants of different types share the number 3');
});
