// The rules that need the values of an entry point's overrides: WGSL's own, and the limits on a workgroup.
import { SpvkitError } from '../../../base/error.js';
import type { EntryInterface } from '../../../compiler/wgsl/interface.js';
import type { SpecValues } from '../../../spirv/constants.js';
import { Op, StorageClass } from '../../../spirv/generated/enums.js';
import { roundUp } from '../../../spirv/layout.js';
import type { Module } from '../../../spirv/module.js';
import { checkOverrides } from '../../../spirv/optimize/overrides/index.js';
import { AnalysedModule } from '../../../spirv/reflect/analysed-module.js';
import { workgroupSizeOf } from '../../../spirv/reflect/entry-points.js';
import { mlListsOf } from '../../../spirv/reflect/ml.js';
import type { CooperativeMatrix } from '../../../spirv/reflect/reflection.js';
import { type SubgroupMatrixConfig, subgroupMatrixConfigs, subgroupSizesOf } from '../core/adapter-info.js';
import type { Device } from '../core/device.js';
import { checkMultiple, fail } from '../core/errors.js';

function workgroupBytes(analysed: AnalysedModule, { workgroupVariables }: EntryInterface): number {
  const lengthOf = (name: string): number => {
    const variable = analysed.globalsIn(StorageClass.Workgroup).find(({ id }) => analysed.names.of(id) === name);
    return (variable && analysed.layouts.count(variable.type)) ?? 1;
  };
  return workgroupVariables.reduce(
    (sum, { name, bytes, isOverrideSized }) => sum + roundUp(bytes * (isOverrideSized ? lengthOf(name) : 1), 16),
    0,
  );
}

function isPartOf({ format, rows, columns, use }: CooperativeMatrix, config: SubgroupMatrixConfig): boolean {
  const { componentType, resultComponentType, M, N, K } = config;
  const [type, height, width] =
    use === 'A' ? [componentType, M, K] : use === 'B' ? [componentType, K, N] : [resultComponentType, M, N];
  return format === type && rows === height && columns === width;
}

function checkSubgroupMatrices(device: Device, analysed: AnalysedModule, width: number): void {
  const { cooperativeMatrices, matrixProducts } = mlListsOf(analysed);
  if (cooperativeMatrices.length === 0) return;
  const { settings } = device.host;
  const configs = subgroupMatrixConfigs(settings.profile);
  const refuse = (what: string): never => fail(`${what} is not among the adapter's info.subgroupMatrixConfigs`);
  for (const matrix of cooperativeMatrices)
    if (!configs.some((config) => isPartOf(matrix, config)))
      refuse(`a subgroup matrix of ${matrix.format} with ${matrix.rows} rows and ${matrix.columns} columns`);
  for (const { m, n, k, a, result } of matrixProducts) {
    const isSame = ({ M, N, K, componentType, resultComponentType }: SubgroupMatrixConfig): boolean =>
      M === m && N === n && K === k && componentType === a && resultComponentType === result;
    if (!configs.some(isSame)) refuse(`a product of ${a} to ${result} with M=${m}, N=${n} and K=${k}`);
  }
  checkMultiple(width, Math.max(...subgroupSizesOf(settings)), "with subgroup matrices, the workgroup's width");
}

/** The functions are most of a module, and only the rules for subgroup matrices look at them. */
function withoutNeedlessCode(module: Module): Module {
  const { instructions } = module;
  const end = instructions.findIndex(({ opcode }) => opcode === Op.Function || opcode === Op.TypeCooperativeMatrixKHR);
  return instructions[end].opcode === Op.Function ? { ...module, instructions: instructions.slice(0, end) } : module;
}

export function checkWorkgroup(device: Device, entry: EntryInterface, whole: Module, spec: SpecValues): void {
  const module = withoutNeedlessCode(whole);
  try {
    checkOverrides(module, spec, [entry.name]);
  } catch (failure) {
    if (failure instanceof SpvkitError) fail(failure.message);
    throw failure;
  }
  const analysed = new AnalysedModule(module, spec);
  const [x, y, z] = (workgroupSizeOf(analysed, analysed.outline.entryPoints[0]) ?? []).map((size) => size ?? 1);
  device.checkLimit('maxComputeWorkgroupSizeX', x, "the workgroup's size along x");
  device.checkLimit('maxComputeWorkgroupSizeY', y, "the workgroup's size along y");
  device.checkLimit('maxComputeWorkgroupSizeZ', z, "the workgroup's size along z");
  device.checkLimit('maxComputeInvocationsPerWorkgroup', x * y * z, 'the number of invocations in a workgroup');
  device.checkLimit('maxComputeWorkgroupStorageSize', workgroupBytes(analysed, entry), 'the size of workgroup memory');
  checkSubgroupMatrices(device, analysed, x);
}
