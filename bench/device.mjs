// Whether the kernels give the same results on a Vulkan device as on the engine.
import { stop } from './harness.mjs';
import { jobsIn, relativeError } from './jobs.mjs';

async function resultsOf({ run }, { spirv, groups, push, buffers, inputs }, device) {
  const arrays = inputs.map((data) => data.slice());
  const bindings = Object.fromEntries(buffers.map(({ binding }, i) => [`0.${binding}`, arrays[i]]));
  const { dispatchMs } = await run(spirv, { groups, push, bindings, device });
  return { dispatchMs, outputs: arrays.filter((_, i) => buffers[i].output) };
}

export async function checkDevice({ library, kernelFolder, only }) {
  const rows = {};
  const failed = [];
  for (const job of jobsIn(kernelFolder, library, only)) {
    const engine = await resultsOf(library, job, 'cpu');
    const device = await resultsOf(library, job, 'vulkan');
    const error = Math.max(...device.outputs.map((output, i) => relativeError(output, engine.outputs[i])));
    if (!(error <= job.tolerance)) failed.push(job.name);
    rows[job.name] = {
      error: Number(error.toPrecision(2)),
      tolerance: job.tolerance,
      'device ms': Number(device.dispatchMs.toFixed(1)),
    };
  }
  console.table(rows);
  if (failed.length > 0) stop(`the device differs from the engine in ${failed.join(', ')}`);
}
