import fc from 'fast-check';

export const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join('\n');

/** One of the sources, with up to three tokens deleted or replaced by others of its own. */
export function editsOf(sources) {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.boolean()), { minLength: 1, maxLength: 3 });
  return fc
    .tuple(fc.constantFrom(...sources.map((source) => source.split(/(\w+|\S)/))), edits)
    .map(([original, own]) => {
      const parts = [...original];
      for (const [at, from, deletes] of own) parts[at % parts.length] = deletes ? '' : original[from % parts.length];
      return parts.join('');
    });
}
