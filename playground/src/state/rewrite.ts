// Tells an edit of a kernel from its replacement, so that one kernel's inputs never run another.
import type { Field } from './fields.js';
import { GALLERY } from './gallery.js';
import { DEFAULT_RUN, type Session } from './session.js';

/** Comments, directives, brackets and the lines that nearly every kernel has. */
const COMMONPLACE = /^(\W*$|\/\/|#|void main\b|layout ?\(local_size|@compute\b)/;

/** The lines that tell one kernel from another. */
export const tellingLines = (source: string): string[] =>
  source
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !COMMONPLACE.test(line));

/** Most lines of the shorter text are in the longer. */
function isRevision(before: string, after: string): boolean {
  const [old, fresh] = [new Set(tellingLines(before)), new Set(tellingLines(after))];
  return 2 * [...fresh].filter((line) => old.has(line)).length > Math.min(old.size, fresh.size);
}

/** Whether one edit, which took away `removed` characters, put a new text in the old one's place. */
export const isRewrite = (before: string, removed: number): boolean =>
  before.trim() === '' || (removed > 1 && 2 * removed > before.length);

/**
 * The session for a text that has replaced that of `before`. A text that is `known`, as after an undo, gets its
 * settings back; a revision keeps them; and any other starts from the defaults.
 */
export function rewritten(before: Session, source: string, known: readonly Session[]): Session {
  const { tab, dialect, optimize } = before;
  const same = known.find((session) => session.source === source);
  if (same && source.trim() !== '') return { ...same, tab, dialect, optimize };
  // After "select all, delete, paste", the text to compare with is the one before the empty one.
  const earlier = before.source.trim() === '' ? known[0] : before;
  const isSameKernel = earlier?.language === before.language && isRevision(earlier.source, source);
  return isSameKernel ? { ...earlier, source, tab, dialect, optimize } : { ...before, ...DEFAULT_RUN, source };
}

/**
 * An example may also become another kernel a line at a time. That has happened once it has a buffer of its own and
 * no more than half of the example's. What the example had set then goes, and what the user has set stays.
 */
export function withoutStalePresets(session: Session, fields: readonly Field[]): Session {
  const example = GALLERY.find(({ title }) => title === session.example);
  if (!example) return session;
  const labels = fields.filter(({ kind, name }) => kind === 'binding' && !name.startsWith('heap')).map((f) => f.label);
  const kept = labels.filter((label) => example.buffers.includes(label)).length;
  if (kept === labels.length || 2 * kept > example.buffers.length) return session;
  const preset = example.session;
  const inputs = Object.entries(session.inputs).filter(([key, text]) => text !== preset.inputs[key]);
  const settings = (['view', 'check', 'checkNumbers'] as const)
    .filter((key) => session[key] === preset[key])
    .map((key) => [key, DEFAULT_RUN[key]]);
  return { ...session, ...Object.fromEntries(settings), inputs: Object.fromEntries(inputs), example: '' };
}
