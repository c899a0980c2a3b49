// Highlighting. The compiler itself is in the worker, so here a token is only what a pattern matches.
import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { tags } from '@lezer/highlight';
import type { Session } from '../state/session.js';

type Rules = readonly (readonly [RegExp, string | null])[];

const words = (list: string): RegExp => new RegExp(`^(?:${list.trim().replace(/\s+/g, '|')})\\b`);

const STRING = [/^"(?:[^"\\]|\\.)*"?/, 'string'] as const;
const NUMBER = [/^(?:0x[\da-f.]+(?:p[-+]?\d+)?|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)[a-z]*/i, 'number'] as const;
const SHARED: Rules = [
  [/^\/\/.*/, 'comment'],
  [words('if else for while switch case default break continue return discard struct const true false'), 'keyword'],
  NUMBER,
  STRING,
  [/^\w+(?=\s*\()/, 'variableName.function'],
  [/^\w+/, null],
];

const GLSL: Rules = [
  [/^#\s*\w+/, 'meta'],
  [
    words(`do layout in out inout uniform buffer shared readonly writeonly coherent volatile restrict flat smooth
      noperspective centroid patch invariant precise precision highp mediump lowp`),
    'keyword',
  ],
  [
    words(`void bool u?int float double \\w+_t [a-z]{0,2}\\d*(?:e\\dm\\d)?(?:vec|mat)\\d(?:x\\d)? coopmat coopvecNV
      tensor(?:ARM|LayoutNV|ViewNV) [iu]?(?:sampler|image|texture)(?:[123]D|Cube|Buffer)\\w* sampler`),
    'typeName',
  ],
  [/^(?:gl|GL)_\w+/, 'variableName.standard'],
  ...SHARED,
];

const WGSL: Rules = [
  [/^@\w+/, 'meta'],
  [words('fn let var override alias enable requires diagnostic loop continuing const_assert'), 'keyword'],
  [
    words(
      `bool [iuf]32 f16 vec\\d[iufh]? mat\\dx\\d[fh]? array atomic ptr sampler\\w* texture_\\w+ subgroup_matrix_\\w+`,
    ),
    'typeName',
  ],
  ...SHARED,
];

/** Both dialects. glslang's has no `Op`, so there any capitalised word is an opcode or an enumerant. */
const SPIRV: Rules = [
  [/^(?:;|\/\/).*/, 'comment'],
  STRING,
  [/^%\w+/, 'variableName.function'],
  [/^\d+(?:\([^)]*\)|(?=:))/, 'variableName.function'],
  [/^Op[A-Z]\w*/, 'keyword'],
  NUMBER,
  [/^[A-Z]\w*/, 'typeName'],
  [/^\w+/, null],
];

function language(rules: Rules, line: string, commentDepth: number): Extension {
  const token = (stream: StringStream, state: { depth: number }): string | null => {
    if (state.depth < commentDepth && stream.match('/*')) state.depth++;
    else if (state.depth === 0) {
      const rule = stream.eatSpace() ? ([null, null] as const) : rules.find(([pattern]) => stream.match(pattern));
      if (!rule) stream.next();
      return rule?.[1] ?? null;
    } else if (stream.match('*/')) state.depth--;
    else if (!stream.match(/^[^*/]+/)) stream.next();
    return 'comment';
  };
  return StreamLanguage.define({ startState: () => ({ depth: 0 }), token, languageData: { commentTokens: { line } } });
}

export const LANGUAGES: Record<Session['language'], Extension> = {
  glsl: language(GLSL, '//', 1),
  wgsl: language(WGSL, '//', Number.POSITIVE_INFINITY),
  spirv: language(SPIRV, ';', 0),
};

export const highlighting = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.comment, class: 'token-comment' },
    { tag: tags.keyword, class: 'token-keyword' },
    { tag: tags.typeName, class: 'token-type' },
    { tag: tags.number, class: 'token-number' },
    { tag: tags.string, class: 'token-string' },
    { tag: [tags.meta, tags.standard(tags.variableName)], class: 'token-meta' },
    { tag: tags.function(tags.variableName), class: 'token-name' },
  ]),
);
