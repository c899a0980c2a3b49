// Damage of the kinds that typing, pasting and broken downloads do.

// biome-ignore format: a table
const ODDITIES = [
  '\n', '\r', '\\\n', '\0', '\ufeff', 'é', '\ud800', '"', "'", '/*', '*/', '//', '#', '##', '%', '@', '(', ')', '[', ']', '[]', '{', '}', '<', '>',
  ';', ',', '.', '=', '-', '0', '-1', '1.', '0x', '1e999', '65536', '2147483647', '4294967295u', '99999999999999999999', '__proto__', 'constructor',
];

const tokensOf = (text) => text.split(/(\w+|\S)/).filter(Boolean);
const sortOf = (token) => (/^\d/.test(token) ? 0 : /^\w/.test(token) ? 1 : /^\s/.test(token) ? 2 : 3);

/** Most edits put a token in place of its like, so that the damage gets past the parser. */
export function mutateText(random, text, donor) {
  let tokens = tokensOf(text);
  const others = tokensOf(donor);
  for (let edits = 1 + random.below(3); edits > 0 && tokens.length > 0; edits--) {
    const at = random.below(tokens.length);
    const run = (from) => {
      const start = random.below(from.length);
      return from.slice(start, start + 1 + random.below(12));
    };
    const like = (from) => {
      const start = random.below(from.length);
      return from.slice(start).find((token) => sortOf(token) === sortOf(tokens[at])) ?? '';
    };
    const withLines = (edit) => {
      const lines = tokens.join('').split(/^/m);
      edit(lines, random.below(lines.length));
      tokens = tokensOf(lines.join(''));
    };
    random.pick([
      () => tokens.splice(at, 1, like(tokens)),
      () => tokens.splice(at, 1, like(tokens)),
      () => tokens.splice(at, 1, like(others)),
      () => tokens.splice(at, 0, like(others), ' '),
      () => tokens.splice(at, random.below(2), random.pick(ODDITIES)),
      () => tokens.splice(at, 1 + random.below(4)),
      () => tokens.splice(at, random.below(4), ...run(random.pick([tokens, others]))),
      () =>
        tokens.splice(
          at,
          0,
          run(tokens)
            .join('')
            .slice(0, 100)
            .repeat(random.pick([2, 2, 30, 2000])),
        ),
      () => withLines((lines, i) => lines.splice(i, 1)),
      () => withLines((lines, i) => lines.splice(i, 0, random.pick(lines))),
      () => withLines((lines, i) => lines.splice(i, 0, random.pick(donor.split(/^/m)))),
    ])();
  }
  return tokens.join('').slice(0, random.below(30) === 0 ? random.below(text.length + 1) : undefined);
}

/** Of a module's words, or of a file's bytes. */
export function mutateArray(random, array) {
  const copy = array.slice(0, random.below(20) === 0 ? random.below(array.length) : undefined);
  for (let edits = 1 + random.below(3); edits > 0 && copy.length > 0; edits--) {
    const [at, other] = [0, 1].map(() => random.below(copy.length));
    copy[at] = random.pick([
      () => random.below(100),
      () => copy[at] + random.pick([-1, 1]),
      () => copy[at] ^ (1 << random.below(32)),
      () => copy[other],
      // In a module this changes an opcode and leaves its word count.
      () => (copy[at] & 0xffff0000) | (random.below(2) ? copy[other] & 0xffff : random.below(7000)),
      () => random.pick([0, -1, 2 ** 31, random.word()]),
    ])();
  }
  return copy;
}
