// Parsing the command's code takes longer than compiling most shaders, so V8's bytecode is kept beside each script.
//
// V8 trusts what it is given: it compares only the source's length, and crashes on damaged bytecode. So a cache file
// starts with a checksum of the source and the bytecode together. That also lets it be written in place, with no
// temporary file to leave behind: one that is half written, by a killed or a parallel run, fails the checksum.
import { accessSync, constants, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cachedDataVersionTag, setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';

/** The checksum's four, and padding that keeps the bytecode aligned, or else V8 would copy it. */
const HEADER_BYTES = 8;

/** The cache only saves time, so it is no error if the file system refuses it, or Node is too old for `crc32`. */
function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function readCache(cacheFile: string, sourceSum: number): Buffer | undefined {
  const bytes = readFileSync(cacheFile);
  const bytecode = bytes.subarray(HEADER_BYTES);
  return bytes.readUint32LE() === crc32(bytecode, sourceSum) ? bytecode : undefined;
}

function compileAndCache(code: string, filename: string, cacheFile: string, sourceSum: number): Script {
  accessSync(__dirname, constants.W_OK);
  // Left lazy, V8 would compile and cache only the top level.
  setFlagsFromString('--no-lazy');
  const script = new Script(code, { filename });
  setFlagsFromString('--lazy');
  const bytecode = script.createCachedData();
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUint32LE(crc32(bytecode, sourceSum));
  writeFileSync(cacheFile, Buffer.concat([header, bytecode]));
  return script;
}

/** Runs a script, and gives its value. It has a cache for each `name`. */
export function runCached(source: Buffer, name: string): unknown {
  const filename = `${__dirname}/${name}`;
  // The build writes only ASCII, and this way there is nothing to decode.
  const code = source.toString('latin1');
  const sourceSum = attempt(() => crc32(source));
  if (sourceSum === undefined) return new Script(code, { filename }).runInThisContext();
  // The tag changes with V8's version and with its flags, which a run may set between two scripts.
  const cacheFile = `${filename}.${cachedDataVersionTag()}.cache`;
  const cachedData = attempt(() => readCache(cacheFile, sourceSum));
  const script =
    (cachedData ? undefined : attempt(() => compileAndCache(code, filename, cacheFile, sourceSum))) ??
    new Script(code, { filename, cachedData });
  // This process has now compiled the source lazily, so it is for the next one to make a new cache.
  if (script.cachedDataRejected) attempt(() => rmSync(cacheFile));
  return script.runInThisContext();
}
