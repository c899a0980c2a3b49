// A `require` for the package's own files, which goes through the code cache.
import { readFileSync } from 'node:fs';
import type { LoadPart, Parts } from '../parts/index.js';
import { runCached } from './code-cache.js';

interface Module {
  exports: unknown;
}

/** A CommonJS file as the function that Node would make of it. */
type Body = (module: Module, load: (id: string) => unknown, filename: string) => void;

const [OPEN, CLOSE] = ['[function (module, require, __filename) {', '}]'].map((text) => Buffer.from(text));
const BETWEEN = Buffer.from('}, function (module, require, __filename) {');

const bodies = new Map<string, Body>();
const modules = new Map<string, Module>();

const pathOf = (id: string): string => `${__dirname}${id.slice(1)}`;

/** Compiles an entry point with the chunks that are new to this process. One script starts sooner than thirty. */
function compileEntry(id: string): void {
  const entry = readFileSync(pathOf(id));
  const chunks = entry.toString('latin1').match(/\.\/chunk-\w+\.cjs/g) ?? [];
  const missing = [...new Set(chunks)].filter((chunk) => !bodies.has(chunk));
  const source = Buffer.concat([
    OPEN,
    entry,
    ...missing.flatMap((chunk) => [BETWEEN, readFileSync(pathOf(chunk))]),
    CLOSE,
  ]);
  // What is missing depends on the parts that came before, and each such script keeps a cache of its own.
  const compiled = runCached(source, `${id.slice(2)}-${source.length}`) as Body[];
  for (const [i, name] of [id, ...missing].entries()) bodies.set(name, compiled[i]);
}

function load(id: string): unknown {
  if (!id.startsWith('./')) return require(id);
  let module = modules.get(id);
  if (!module) {
    if (!bodies.has(id)) compileEntry(id);
    module = { exports: {} };
    modules.set(id, module);
    bodies.get(id)?.(module, load, pathOf(id));
  }
  return module.exports;
}

export const loadPart: LoadPart = (name) => load(`./cli-${name}.cjs`) as Parts[typeof name];
