// The first run of a ggml job in a new process. It writes the time to the standard error.
import * as library from '../dist/index.js';
import { jobOf } from './ggml.mjs';
import { wordsOf } from './harness.mjs';
import { extrasFor, timeRun } from './inspect.mjs';

const [path, json, mode, backend] = process.argv.slice(2);
const [spirv, row] = [wordsOf(path), JSON.parse(json)];
const options = { ...jobOf(library, row, spirv).options, backend, ...extrasFor(library, mode, row) };
process.stderr.write(`${await timeRun(library, spirv, options)}`);
