// Compiles one file, and prints on standard error the processor time and the memory that this added.
import { readFileSync } from 'node:fs';
import { compile, formatDiagnostics } from '../dist/index.js';
import { stop } from './harness.mjs';

const [fileName, flag] = process.argv.slice(2);
const source = readFileSync(fileName, 'utf8');
const before = process.resourceUsage();
const { spirv, diagnostics } = compile(source, { fileName, optimize: flag === '-O' });
if (!spirv) stop(formatDiagnostics(diagnostics));
const after = process.resourceUsage();
console.error(
  JSON.stringify({
    ms: (after.userCPUTime - before.userCPUTime) / 1000,
    megabytes: (after.maxRSS - before.maxRSS) / 1024,
  }),
);
