// Times a kernel from SPIR-V to its first result: as the first thing that this process does, and once the engine has
// compiled other kernels. It prints on standard error.
import { readFileSync } from 'node:fs';
import { compile, run } from '../dist/index.js';
import { wordsOf } from './harness.mjs';

const [module, push, count, backend] = process.argv.slice(2);
const bindings = Object.fromEntries(Array.from({ length: count }, (_, i) => [`0.${i}`, new Uint8Array(65_536)]));

async function timed(spirv, options) {
  const start = performance.now();
  await run(spirv, { groups: [1, 1, 1], bindings, backend, ...options });
  return performance.now() - start;
}

const spirv = wordsOf(module);
const cold = await timed(spirv, { push: wordsOf(push) });
const other = readFileSync(new URL('../examples/softmax.comp', import.meta.url), 'utf8');
for (const subgroupSize of [4, 8, 16, 32, 64])
  await timed(compile(other).spirv, {
    push: new Uint32Array(8),
    subgroupSize,
    bindings: { ...bindings, 0.1: bindings['0.0'] },
  });
// Another subgroup size is another kernel, so no cache has it.
const warm = await timed(spirv, { push: wordsOf(push), subgroupSize: 16 });
console.error(JSON.stringify({ cold, warm }));
