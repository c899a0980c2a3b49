import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';

/** A project that has spvkit and Vitest, and a program that dispatches this kernel in `work`. */
export function projectWith(code, files) {
  const folder = mkdtempSync(join(tmpdir(), 'spvkit webgpu '));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(resolve('.'), join(folder, 'node_modules/spvkit'), 'junction');
  symlinkSync(resolve('node_modules/vitest'), join(folder, 'node_modules/vitest'), 'junction');
  const work = `async function work(constants) {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const module = device.createShaderModule({ code: ${JSON.stringify(code)} });
    const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module, constants } });
    const resource = device.createBuffer({ size: 16, usage: GPUBufferUsage.STORAGE });
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource }] }));
    pass.dispatchWorkgroups(1);
    pass.end();
    device.queue.submit([encoder.finish()]);
    await device.queue.onSubmittedWorkDone();
  }`;
  for (const [name, text] of Object.entries(files))
    writeFileSync(
      join(folder, name),
      text.replace('WORK', () => work),
    );
  const outside = Object.entries(process.env).filter(([name]) => !name.startsWith('VITEST'));
  const run = (args, variables) =>
    spawnSync(process.execPath, args, {
      cwd: folder,
      encoding: 'utf8',
      env: { ...Object.fromEntries(outside), ...variables },
    });
  return { folder, run };
}
