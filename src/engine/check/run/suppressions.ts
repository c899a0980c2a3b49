// Silences findings: by a comment on one of their lines, or by a list for code that the user cannot change.
import { check } from '../../../base/checks.js';
import type { Position } from '../origins.js';
import { type FindingKind, findingKinds } from './kinds.js';

/** Whether it silences a finding of this kind that has a place or a call at this position. */
export type Suppression = (kind: FindingKind, position: Position) => boolean;

const COMMENT = /(?:\/\/|\/\*|;).*?\bspvkit-ignore(?![\w-])([\w\s,]*)/;

/** `// spvkit-ignore race, bounds: a reason`. Without kinds it silences all. */
export const isIgnoredByComment: Suppression = (kind, { text = '' }) => {
  const listed = text.includes('spvkit-ignore') ? COMMENT.exec(text)?.[1] : undefined;
  return listed !== undefined && (listed.match(/\w+/g) ?? [kind]).some((word) => word === kind);
};

const withSlashes = (path: string): string => path.replaceAll('\\', '/');

/** A star stands for any text. The pattern must match the whole, or all that follows a slash. */
function matcherFor(pattern: string): (name: string) => boolean {
  const parts = `/${withSlashes(pattern).replace(/^\.\//, '')}`.split('*');
  const ending = parts.pop() as string;
  return (name) => {
    const text = `/${name}`;
    let at = 0;
    for (const part of parts) {
      at = text.indexOf(part, at);
      if (at < 0) return false;
      at += part.length;
    }
    return text.slice(at).endsWith(ending);
  };
}

function placeMatcherFor(place: string): (position: Position) => boolean {
  const [, pattern, isFunction, line] = /^(.*?)(?:(\(\))|:(\d+))?$/s.exec(place) as RegExpExecArray;
  const matches = matcherFor(pattern);
  if (isFunction) return ({ functionName }) => matches(functionName);
  return (position) =>
    matches(withSlashes(position.fileName ?? '')) && (line === undefined || Number(line) === position.line);
}

/** Each line is a kind or `*`, and then `FILE`, `FILE:LINE` or `FUNCTION()`. A comment starts with `#`. */
export function readSuppressions(text: string, source = 'the suppressions'): Suppression[] {
  return text.split(/\r\n?|\n/).flatMap((line, i): Suppression[] => {
    const rule = line.replace(/(^|\s)#.*/, '').trim();
    if (rule === '') return [];
    const [wanted] = rule.split(/\s/, 1);
    const place = rule.slice(wanted.length).trim();
    const where = `line ${i + 1} of ${source}`;
    check(
      wanted === '*' || findingKinds().includes(wanted),
      `${where} starts with '${wanted}', but must start with * or one of ${findingKinds().join(', ')}`,
    );
    check(place !== '', `${where} needs a place after '${wanted}', such as common.glsl, common.glsl:12 or reduce()`);
    const isThere = placeMatcherFor(place);
    return [(kind, position) => (wanted === '*' || wanted === kind) && isThere(position)];
  });
}
