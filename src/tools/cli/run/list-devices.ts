// `spvkit devices`.
import type { Command } from 'commander';
import { check } from '../../../base/checks.js';
import { SpvkitError } from '../../../base/error.js';
import { chooseDevice } from '../../../device/vulkan/choose.js';
import type { DeviceInfo, Diagnostic, FlexibleMatrixShape, MatrixShape } from '../../../index.js';
import { listDevices } from '../../../run.js';
import { printTo } from '../../node/streams.js';
import { DEVICES_SUMMARY, examples } from '../program.js';
import { type Format, formatOption, printDiagnostics, printJson } from '../report.js';

function shapeText({ m, n, k, a, b, c, result, saturating, scope }: MatrixShape): string {
  return `${m} x ${n} x ${k}  ${a} * ${b} + ${c} = ${result}, ${scope}${saturating ? ', saturating' : ''}`;
}

function flexibleShapeText(shape: FlexibleMatrixShape): string {
  return `multiples of ${shapeText(shape)}${shape.invocations > 0 ? `, ${shape.invocations} invocations` : ''}`;
}

function deviceText(device: DeviceInfo, isDefault: boolean): string {
  const { index, name, type, version, driver, subgroupSize, subgroupSizes } = device;
  const shapes = [...device.matrixShapes.map(shapeText), ...device.flexibleMatrixShapes.map(flexibleShapeText)];
  const usual = subgroupSizes.length > 1 ? ` (by default ${subgroupSize})` : '';
  return [
    `${index}: ${name}${isDefault ? ' (default)' : ''}`,
    `  ${type}, Vulkan ${version}, ${driver}`,
    `  subgroup sizes: ${subgroupSizes.join(', ')}${usual}`,
    `  cooperative matrices (M x N x K):${shapes.length === 0 ? ' none' : ''}`,
    ...shapes.map((shape) => `    ${shape}`),
    '',
  ].join('\n');
}

async function showDevices({ format }: { format: Format }): Promise<void> {
  const diagnostics: Diagnostic[] = [];
  let devices: DeviceInfo[] = [];
  try {
    devices = await listDevices();
    check(devices.length > 0, 'there is no Vulkan device');
  } catch (failure) {
    if (!(failure instanceof SpvkitError)) throw failure;
    diagnostics.push({ severity: 'error', message: failure.message });
    process.exitCode = 1;
  }
  if (format === 'json') printJson({ diagnostics, devices });
  else if (diagnostics.length > 0) printDiagnostics(diagnostics);
  else printTo('stdout', devices.map((device) => deviceText(device, device === chooseDevice(devices))).join(''));
}

export function addDevicesCommand(program: Command): void {
  program
    .command('devices')
    .addHelpText('after', examples('devices --format json'))
    .description(DEVICES_SUMMARY)
    .addOption(formatOption())
    .action(showDevices);
}
