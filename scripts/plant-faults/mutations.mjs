// Finds the places in a shader's text where a fault can be planted. The text has no comments, and GLSL is preprocessed.
// A site is the expression from `start` to `end`, and its mutant has `text` in place of all from `from` to `end`.

const OPENS = '([{';
const CLOSES = ')]}';

/** The first index, going by `step`, at which `stops` matches outside all brackets, or at which the brackets end. */
function scan(source, start, step, stops) {
  const [inwards, outwards] = step > 0 ? [OPENS, CLOSES] : [CLOSES, OPENS];
  for (let at = start, depth = 0; ; at += step) {
    if (depth === 0 && (outwards.includes(source[at]) || stops(at))) return at;
    depth += Number(inwards.includes(source[at])) - Number(outwards.includes(source[at]));
  }
}

function* barriers(source) {
  for (const { 0: call, index } of source.matchAll(/\b(barrier|\w+Barrier\w*)\s*\([^;]*\)/g))
    yield { kind: 'barrier', start: index, end: index + call.length, from: index, text: '' };
}

/** Whether it has only numbers, constructors and names in capitals. */
const isConstant = (text) =>
  !/\b(?![A-Z_\d]+\b)[A-Za-z_]/.test(
    text.replace(/coopmat\s*<.*>|\b([a-z]*\d*vec\d|float\w*|u?int\w*)\s*\(|\b\d[\w.]*|true|false/g, ' '),
  );

/** A declaration loses its value, and an assignment goes. */
function* initialisers(source) {
  const pattern = /(?<=[;{})]\s*)(?!const\b)((?:\w+|coopmat\s*<[^;=]*>)\s+)?(\w+(?:\[[^;=]*\])?\s*)=\s*([^;=]+);/dg;
  for (const { 1: type, 3: value, indices } of source.matchAll(pattern)) {
    const [start, end] = indices[3];
    if (isConstant(value)) yield { kind: 'initialiser', start, end, from: indices[2][type ? 1 : 0], text: '' };
  }
}

/**
 * A comparison always says "inside". One with 0 or 1 picks a mode, and is no bound. A loop cannot do without its bound,
 * so it takes one more round, unless an attribute marks it as one over a tile.
 */
function* comparisons(source) {
  const pairAt = (at) => /^(&&|\|\|)/.test(source.slice(at, at + 2));
  for (const { 0: operator, index } of source.matchAll(/(?<= )[<>]=?(?= )/g)) {
    if (/(coop(mat|vecNV)|tensor\w*(NV|ARM))\s*(<[^;>]*)?$/.test(source.slice(Math.max(index - 200, 0), index)))
      continue;
    const isKeyword = (at) => /\b(if|return|while) $/.test(source.slice(at - 8, at + 1));
    const start =
      scan(source, index - 1, -1, (at) => ';=?:,'.includes(source[at]) || pairAt(at - 1) || isKeyword(at)) + 1;
    const end = scan(source, index + 2, 1, (at) => ';?:,{'.includes(source[at]) || pairAt(at));
    const isLoop = /\bfor\s*\([^;]*;$|\bwhile\s*\($/.test(source.slice(Math.max(start - 200, 0), start));
    const isLeft = isLoop
      ? /\]\] for [^;]*;$/.test(source.slice(0, start))
      : /^>\s*[01](\.0f?)?\s*$/.test(source.slice(index, end));
    if (isLeft) continue;
    if (!isLoop) yield { kind: 'bound', start, end, from: start, text: ` ${operator[0] === '<'} ` };
    else if (operator === '<')
      yield { kind: 'loop bound', start, end, from: index, text: `<=${source.slice(index + 1, end)}` };
  }
}

/** The other ways to stay inside: a test of a whole vector, a `min`, and a tensor layout that clamps. */
function* clamps(source) {
  for (const { 0: test, index } of source.matchAll(/\bany\s*\(\s*greaterThanEqual\s*\([^()]*\)\s*\)/g))
    yield { kind: 'bound', start: index, end: index + test.length, from: index, text: 'false' };
  for (const { 0: opening, index } of source.matchAll(/\bmin\s*\(\s*(p\.)?[A-Z]+\s*,/g)) {
    const end = scan(source, index + opening.length, 1, () => false) + 1;
    yield { kind: 'bound', start: index, end, from: index, text: `(${source.slice(index + opening.length, end)}` };
  }
  for (const { 0: declaration, index } of source.matchAll(/tensorLayoutNV\s*<[^;>]*ClampModeConstantNV[^;]*/g)) {
    const [start, end] = [index + declaration.indexOf('=') + 1, index + declaration.length];
    const text = declaration.replaceAll('ClampModeConstantNV', 'ClampModeUndefinedNV');
    yield { kind: 'bound', start, end, from: index, text };
  }
}

const countOf = (text, character) => text.split(character).length - 1;

/** WGSL gives every variable a value, so it has no initialiser to drop. */
export function sitesOf(source, isWgsl) {
  const finders = [barriers, comparisons, clamps, ...(isWgsl ? [] : [initialisers])];
  return finders
    .flatMap((find) => [...find(source)])
    .map((site) => ({ ...site, before: source.slice(0, site.start) }))
    .filter(({ before }) => countOf(before, '{') > countOf(before, '}'))
    .map(({ before, ...site }) => ({ ...site, line: countOf(before, '\n') + 1 }))
    .sort((x, y) => x.start - y.start);
}

export const mutate = (source, { from, end, text }) => source.slice(0, from) + text + source.slice(end);

/** GLSL that also sets `reached[i]` when it comes to site `i`. */
export function withCoverage(source, sites) {
  const marks = sites.flatMap(({ start, end }, i) => [
    [start, `(reached[${i}] = 1, `],
    [end, ')'],
  ]);
  marks.push([source.search(/^(?!#)\S/m), 'layout(set = 1, binding = 0) buffer Reached { uint reached[]; };\n']);
  return marks
    .sort(([x], [y]) => y - x)
    .reduce((text, [at, mark]) => text.slice(0, at) + mark + text.slice(at), source);
}
