// `spvkit devices`.
import type { Command } from 'commander';
import { SpvkitError } from '../../../base/error.js';
import { printable } from '../../../base/format.js';
import { chooseDevice, deviceTypeNamed } from '../../../device/vulkan/choose.js';
import type { DeviceInfo, Diagnostic, FlexibleMatrixShape, MatrixShape } from '../../../index.js';
import { profileFrom } from '../../../job/admission.js';
import type { Profile } from '../../../job/profiles/profile.js';
import { describeDevice, listDevices } from '../../../run.js';
import { STANDARD_STREAM } from '../../node/files.js';
import { printTo } from '../../node/streams.js';
import { writeOutputs } from '../../node/writing.js';
import { profileIn, profileOption } from '../profile.js';
import { DEVICES_SUMMARY, examples } from '../program.js';
import { type Format, formatOption, printDiagnostics, printJson } from '../report.js';
import { parseDeviceChoice } from './device.js';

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
  ]
    .map((line) => printable(line))
    .join('\n');
}

/** A profile as the one device of a list. */
function infoOf(profile: Profile): DeviceInfo {
  const { name, version, subgroupSize, subgroupSizes, matrixShapes = [], flexibleMatrixShapes = [] } = profile;
  const { deviceType = 'other', driverName = '', driverInfo = '' } = profile.properties;
  return {
    index: 0,
    name,
    type: deviceTypeNamed(String(deviceType)),
    version,
    driver: `${driverName} ${driverInfo}`.trim(),
    subgroupSize,
    subgroupSizes,
    matrixShapes: [...matrixShapes],
    flexibleMatrixShapes: [...flexibleMatrixShapes],
  };
}

interface Flags {
  format: Format;
  profile?: string;
  writeProfile?: string;
  vulkanDevice?: number | string;
}

async function devicesFor({ profile, writeProfile, vulkanDevice }: Flags): Promise<DeviceInfo[]> {
  if (profile !== undefined) return [infoOf(profileFrom(profileIn(profile)))];
  const devices = await listDevices();
  const chosen = chooseDevice(devices, vulkanDevice);
  if (writeProfile === undefined) return vulkanDevice === undefined ? devices : [chosen];
  writeOutputs([[writeProfile, `${JSON.stringify(await describeDevice(chosen.index), null, 2)}\n`]]);
  return [chosen];
}

async function showDevices(flags: Flags): Promise<void> {
  const { format, writeProfile } = flags;
  const diagnostics: Diagnostic[] = [];
  let devices: DeviceInfo[] = [];
  try {
    devices = await devicesFor(flags);
    if (writeProfile === STANDARD_STREAM) return;
  } catch (failure) {
    if (!(failure instanceof SpvkitError)) throw failure;
    diagnostics.push({ severity: 'error', message: failure.message });
    process.exitCode = 1;
  }
  const isWhole = flags.profile === undefined && flags.vulkanDevice === undefined;
  if (format === 'json') printJson({ diagnostics, devices });
  else if (diagnostics.length > 0) printDiagnostics(diagnostics);
  else
    printTo(
      'stdout',
      devices.map((device) => deviceText(device, isWhole && device === chooseDevice(devices))).join(''),
    );
}

export function addDevicesCommand(program: Command): void {
  program
    .command('devices')
    .addHelpText(
      'after',
      examples('devices --format json', 'devices --write-profile my-gpu.json', 'devices --profile amd'),
    )
    .description(DEVICES_SUMMARY)
    .option('--vulkan-device <index|name>', 'only this device', parseDeviceChoice)
    .option('--write-profile <file>', "write the device's profile, with its matrix shapes, for '--profile'")
    .addOption(profileOption('show this profile instead').conflicts(['writeProfile', 'vulkanDevice']))
    .addOption(formatOption())
    .action(showDevices);
}
