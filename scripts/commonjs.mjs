// esbuild splits code only into ES modules, so this respells its chunks as CommonJS. Its own conversion would reach
// each import through a getter, at every use. Here an import is a plain variable, which is sound as long as no export
// is assigned again, and esbuild's chunks never import each other in a circle.
import { transform } from 'esbuild';

/** What the build must define `import.meta.url` as. */
export const MODULE_URL = 'urlOfThisModule';

const IMPORT = /^import (?:(\{[^}]*\}|\* as \w+|\w+) from )?("[^"]+");$/gm;
const EXPORTS = /^export \{([^}]*)\};\n$(?![\s\S])/m;

function requireFor(_, names, specifier) {
  if (!names) return `require(${specifier});`;
  return `var ${names.replace('* as ', '').replaceAll(' as ', ': ')} = require(${specifier});`;
}

export async function toCommonJs(chunk) {
  // Neither a cached script nor Jest can `import()`.
  const { code } = /\bimport\(/.test(chunk)
    ? await transform(chunk, { supported: { 'dynamic-import': false } })
    : { code: chunk };
  const url = `var ${MODULE_URL} = require("node:url").pathToFileURL(__filename).href;\n`;
  const body = code
    .replace(IMPORT, requireFor)
    .replace(EXPORTS, (_, names) => `module.exports = {${names.replace(/(\S+) as ([\w$]+)/g, '$2: $1')}};\n`);
  return `"use strict";\n${code.includes(MODULE_URL) ? url : ''}${body}`;
}
