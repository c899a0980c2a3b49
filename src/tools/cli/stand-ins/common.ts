// What the command lines and the messages of both stand-ins share.

import { SpvkitError } from '../../../base/error.js';
import { printable } from '../../../base/format.js';
import { STAGE_OF_ENDING } from '../../../compiler/options.js';
import type { Diagnostic, Stage } from '../../../index.js';
import { ENVIRONMENTS, type Version } from '../../../spirv/target.js';
import { FileError } from '../../node/files.js';
import { printTo } from '../../node/streams.js';
import { type Output, writeOutputs } from '../../node/writing.js';
import { lookUp } from './flag-table.js';

/** The build puts the package's version here. */
declare const SPVKIT_VERSION: string;

export const signature = (): string => `spvkit ${SPVKIT_VERSION}`;

export const print = (text: string): void => printTo('stdout', text);

export const stageOfEnding = (ending: string): Stage | undefined => lookUp<Stage>(STAGE_OF_ENDING, ending);

/** Takes `vulkan1.2` or `spv1.4`. */
export const versionOf = (environment: string): Version | undefined =>
  /^(vulkan|spv)1\.\d$/.test(environment) ? lookUp(ENVIRONMENTS, environment) : undefined;

/** `310es` gives `310 es`. */
export function versionOperands(text: string): string | undefined {
  const match = /^(1[0-5]0|3[0-3]0|4[0-6]0)(core|compatibility|es)?$/.exec(text);
  return match ? `${match[1]} ${match[2] ?? ''}`.trim() : undefined;
}

const MOST_BASE = 0x7fff_ffff;

export const isBase = (word = ''): boolean => /^\d+$/.test(word) && Number(word) <= MOST_BASE;

/** The token that a diagnostic is about and then its message, on one line, as glslang has them. */
export function messageOf({ message, excerpt, notes = [] }: Diagnostic): string {
  const marked = excerpt?.text.slice(excerpt.start, excerpt.start + excerpt.length) ?? '';
  const token = message.startsWith('extension not supported') ? '#extension' : /^#?\w*/.exec(marked)?.[0];
  const hints = notes.filter(({ line }) => line === undefined).map((note) => ` (${note.message})`);
  return printable(`${excerpt ? `'${token}' : ` : ''}${message}${hints.join('')}`);
}

/** Neither of the tools makes a folder for its output. */
export const writeAll = (outputs: readonly Output[]): void => writeOutputs(outputs, { makesFolders: false });

/** The message for a wrong call, or for a file that could not be used. Anything else is our fault, and is thrown on. */
export function complaintOf(failure: unknown): string {
  if (failure instanceof SpvkitError) return printable(failure.message);
  if (!(failure instanceof FileError)) throw failure;
  const { action, path, reason } = failure;
  const role = action === 'read' ? 'input' : 'output';
  return printable(`cannot open ${role} file: '${path}': ${reason[0].toUpperCase()}${reason.slice(1)}`);
}
