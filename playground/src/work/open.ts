// A file or a pasted listing, as text for the editor.
import { check } from '../../../src/base/checks.js';
import { assemble, disassemble } from '../../../src/index.js';
import { hasMagic } from '../../../src/spirv/binary.js';
import { findPreamble } from '../../../src/spirv/text/preamble.js';
import { type Kind, kindOf } from '../state/recognise.js';
import { MOST_SOURCE_CHARACTERS } from '../state/session.js';

export interface Opened extends Kind {
  readonly source: string;
}

/** A listing that has lost its line breaks gets them back, in its own dialect, unless it has something to report. */
function laidOut(listing: string): string {
  if (listing.trim().includes('\n')) return listing;
  const { spirv, diagnostics } = assemble(listing, { preserveNumericIds: true });
  if (!spirv || diagnostics.length > 0) return listing;
  return disassemble(spirv, { dialect: findPreamble(listing)?.dialect });
}

function read(name: string, buffer: ArrayBuffer): Opened {
  const words = new Uint32Array(buffer, 0, buffer.byteLength >> 2);
  if (name.endsWith('.spv') || hasMagic(words)) {
    const source = disassemble(words);
    check(buffer.byteLength % 4 === 0, `word ${words.length}: the module ends inside a word`);
    return { source, language: 'spirv', stage: 'compute' };
  }
  const text = new TextDecoder().decode(buffer).replace(/\r\n?/g, '\n');
  check(!text.includes('\0'), 'it is neither UTF-8 text nor a SPIR-V module');
  const kind = kindOf(name, text);
  return { ...kind, source: kind.language === 'spirv' ? laidOut(text) : text };
}

export async function open(file: File): Promise<Opened> {
  const most = MOST_SOURCE_CHARACTERS.toLocaleString('en');
  const tooLarge = `it is more than the ${most} characters that the editor takes`;
  check(file.size <= MOST_SOURCE_CHARACTERS, tooLarge);
  const opened = read(file.name, await file.arrayBuffer());
  check(opened.source.length <= MOST_SOURCE_CHARACTERS, tooLarge);
  return opened;
}
