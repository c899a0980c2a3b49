import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { bundleOf } from '../../scripts/bundle-sizes.mjs';
import { ISOLATION, launch, serve } from './support.js';

const PAGE = `<script type="module">
import { compile, run } from './spvkit.js';
const threads = { started: 0, answered: 0, failed: 0 };
globalThis.Worker = class extends Worker {
  constructor(url) {
    super(url);
    threads.started++;
    this.addEventListener('message', () => threads.answered++, { once: true });
    this.addEventListener('error', () => threads.failed++);
  }
};
const { spirv } = compile(\`@group(0) @binding(0) var<storage, read_write> values: array<u32>;
  @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
    var square = id.x * id.x;
    for (var i = 0; i < 2000000; i++) { square ^= id.x; }
    values[id.x] = square;
  }\`, { language: 'wgsl' });
const values = new Uint32Array(6);
// A worker answers once it has taken part, and a dispatch does not wait for one that is still starting.
do {
  await run(spirv, { groups: [6, 1, 1], bindings: { values }, threads: 3 });
  await new Promise((resume) => setTimeout(resume));
} while (threads.answered + threads.failed < threads.started);
globalThis.outcome = { values: [...values], threads };
</script>`;

let browser, files;

beforeAll(async () => {
  files = { 'index.html': PAGE, 'spvkit.js': await bundleOf('compile', 'run') };
  browser = await launch();
});
afterAll(() => browser.close());

const withPolicy = (policy) => ({ ...ISOLATION, 'Content-Security-Policy': policy });

test.each([
  ['workers on an isolated page', ISOLATION, { started: 2, answered: 2, failed: 0 }],
  ['one thread elsewhere', {}, { started: 0 }],
  ['one thread where workers are forbidden', withPolicy("worker-src 'none'"), { answered: 0 }],
  ['one thread where starting a worker throws', withPolicy("require-trusted-types-for 'script'"), { started: 0 }],
])('run uses %s', async (_, headers, threads) => {
  const host = await serve((name) => files[name], headers);
  onTestFinished(host.close);
  const page = await browser.newPage();
  await page.goto(host.url);
  await expect.poll(() => page.evaluate('globalThis.outcome')).toMatchObject({ values: [0, 1, 4, 9, 16, 25], threads });
});
