// The flags that choose a device, and `--compare`.
import { type Command, Option } from 'commander';
import { check } from '../../../base/checks.js';
import { chooseDevice } from '../../../device/vulkan/choose.js';
import type { RunOptions, RunResult } from '../../../index.js';
import { stepOf } from '../../../job/buffers/images/seen.js';
import { type Output, Snapshots } from '../../../job/buffers/snapshots.js';
import { SUBGROUP_SIZES } from '../../../job/options.js';
import { listDevices, run } from '../../../run.js';

type Choice = Pick<RunOptions, 'device' | 'vulkanDevice'>;

export interface DeviceFlags extends Choice {
  compare?: boolean;
}

export const parseDeviceChoice = (text: string): number | string => (/^\d+$/.test(text) ? Number(text) : text);

export function withDeviceFlags(command: Command): Command {
  return command
    .addOption(new Option('--device <device>', 'where the kernel runs (default: cpu)').choices(['cpu', 'vulkan']))
    .option(
      '--vulkan-device <index|name>',
      "run on this one of 'spvkit devices' (default: the first discrete GPU)",
      parseDeviceChoice,
    )
    .option('--compare', 'run on the CPU and on a Vulkan device, and fail where they differ')
    .hook('preAction', () => {
      const { device, vulkanDevice, compare } = command.opts<DeviceFlags>();
      check(
        device !== 'cpu' || (vulkanDevice === undefined && !compare),
        `'--device cpu' cannot be used with '${compare ? '--compare' : '--vulkan-device'}'`,
      );
    });
}

export function deviceOptions({ device, vulkanDevice, compare }: DeviceFlags): Choice {
  return { device: compare || vulkanDevice !== undefined ? 'vulkan' : device, vulkanDevice };
}

/** Runs on the engine and then on the device, whose results stay in the buffers. Differences join the findings. */
export async function compareWithEngine(
  spirv: Uint32Array,
  options: RunOptions,
  outputs: readonly Output[],
  tolerance: number,
): Promise<RunResult> {
  const device = chooseDevice(await listDevices(), options.vulkanDevice);
  // A right kernel's results may depend on the size, so both get the same.
  const subgroupSize = options.subgroupSize ?? SUBGROUP_SIZES.find((size) => size === device.subgroupSize);
  const snapshots = new Snapshots(outputs);
  const onEngine = await run(spirv, { ...options, subgroupSize, device: 'cpu', vulkanDevice: undefined });
  const wanted = snapshots.take();
  snapshots.restore();
  const { dispatchMs } = await run(spirv, {
    ...options,
    subgroupSize,
    backend: undefined,
    check: false,
    checkNumbers: false,
  });
  const toleranceOf = ({ image }: Output): number => Math.max(tolerance, image ? stepOf(image.view.format) : 0);
  const differences = snapshots.compare(snapshots.take(), wanted, toleranceOf, `on '${device.name}'`, "the engine's");
  return { ...onEngine, dispatchMs, findings: [...onEngine.findings, ...differences.map(({ finding }) => finding)] };
}
