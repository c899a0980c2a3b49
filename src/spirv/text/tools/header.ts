import { GENERATORS } from '../../generated/names.js';
import type { Module } from '../../module.js';
import { versionName } from '../../target.js';

export function printHeader({ version, generator, bound, schema }: Module): string {
  const tool = GENERATORS[generator >>> 16] ?? `Unknown(${generator >>> 16})`;
  return `; SPIR-V
; Version: ${versionName(version)}
; Generator: ${tool}; ${generator & 0xffff}
; Bound: ${bound}
; Schema: ${schema}
`;
}

/** The generator word for what a header says. A tool that we do not know becomes 0, which stands for any. */
export function generatorWord(tool: string, revision: string): number {
  const number = Number(/^Unknown\((\d+)\)$/.exec(tool)?.[1] ?? GENERATORS.indexOf(tool));
  return number < 0 ? 0 : ((number << 16) | (Number(revision) & 0xffff)) >>> 0;
}
