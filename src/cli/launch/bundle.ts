// Parsing the command's code takes longer than compiling most shaders. So V8's bytecode is kept beside the bundle.
import { accessSync, constants, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';
import type * as Command from '../main.js';

/** The build wraps the bundle in a function of this type. */
type Bundle = (load: NodeJS.Require) => typeof Command;

const filename = `${__dirname}/command.js`;
const cacheFile = `${__dirname}/command-${process.versions.v8}-${process.arch}.cache`;

/** The cache only saves time, so a file system that refuses it is no error. */
function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function compileAndCache(source: string): Script {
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

export function loadCommand(): typeof Command {
  const source = readFileSync(filename, 'utf8');
  const cachedData = attempt(() => readFileSync(cacheFile));
  const script =
    (cachedData ? undefined : attempt(() => compileAndCache(source))) ?? new Script(source, { filename, cachedData });
  // This process has now compiled the source lazily, so it is for the next one to make a new cache.
  if (script.cachedDataRejected) attempt(() => rmSync(cacheFile));
  return (script.runInThisContext() as Bundle)(require);
}
