// Parsing the command's code takes longer than compiling most shaders. So V8's bytecode is kept beside the bundle.
import { accessSync, constants, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';
import type * as Compile from '../bundles/compile.js';
import type * as Glsl from '../bundles/glsl.js';
import type * as Modules from '../bundles/modules.js';
import type * as Run from '../bundles/run.js';
import type * as StandInTools from '../bundles/stand-in-tools.js';
import type * as StandIns from '../bundles/stand-ins.js';

interface Bundles {
  compile: typeof Compile;
  glsl: typeof Glsl;
  modules: typeof Modules;
  run: typeof Run;
  'stand-ins': typeof StandIns;
  'stand-in-tools': typeof StandInTools;
}

/** The cache only saves time, so a file system that refuses it is no error. */
function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function compileAndCache(source: string, filename: string, cacheFile: string): Script {
  accessSync(__dirname, constants.W_OK);
  const { setFlagsFromString } = require('node:v8') as typeof import('node:v8');
  // Left lazy, V8 would compile and cache only the top level.
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename });
  setFlagsFromString('--lazy');
  const temporary = `${cacheFile}.${process.pid}`;
  writeFileSync(temporary, script.createCachedData());
  renameSync(temporary, cacheFile);
  return script;
}

function evaluate<Name extends keyof Bundles>(name: Name): Bundles[Name] {
  const filename = `${__dirname}/${name}.js`;
  const cacheFile = `${__dirname}/${name}-${process.versions.v8}-${process.arch}.cache`;
  // The build writes only ASCII, and this way there is nothing to decode.
  const source = readFileSync(filename, 'latin1');
  const cachedData = attempt(() => readFileSync(cacheFile));
  const script =
    (cachedData ? undefined : attempt(() => compileAndCache(source, filename, cacheFile))) ??
    new Script(source, { filename, cachedData });
  // This process has now compiled the source lazily, so it is for the next one to make a new cache.
  if (script.cachedDataRejected) attempt(() => rmSync(cacheFile));
  // The build wraps each bundle in a function.
  return (script.runInThisContext() as (load: NodeJS.Require) => Bundles[Name])(require);
}

const loaded: Partial<Bundles> = {};

export function loadBundle<Name extends keyof Bundles>(name: Name): Bundles[Name] {
  const bundle: Bundles[Name] = loaded[name] ?? evaluate(name);
  loaded[name] = bundle;
  return bundle;
}
