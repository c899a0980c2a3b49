// Turns the names in a module, which can be any text, into WGSL's identifiers.
import { RESERVED_WORDS } from '../../wgsl-words.js';

const KEYWORDS = `alias break case const const_assert continue continuing default diagnostic discard else enable false fn
  for if let loop override requires return struct switch true var while`;
const LONGEST = 200;

let reserved: Set<string> | undefined;

/** Only ASCII letters, digits and underscores are kept. glslang ends the name of a function with its signature. */
function identifierFrom(name: string, fallback: string): string {
  const word = /^[A-Za-z]\w*$/.test(name)
    ? name
    : name.replace(/\(.*/s, '').replace(/\W+/g, '_').replace(/^_+/, '_').replace(/^\d/, '_$&');
  return word === '' || word === '_' ? fallback : word.slice(0, LONGEST);
}

/** Hands out identifiers that differ from one another. */
export class Namer {
  private readonly taken = new Set<string>();
  private readonly suffixes = new Map<string, number>();

  /** `isTaken` tells of the names that others have. */
  constructor(private readonly isTaken: (name: string) => boolean = () => false) {}

  has(name: string): boolean {
    reserved ??= new Set(`${KEYWORDS} ${RESERVED_WORDS}`.split(/\s+/));
    return this.taken.has(name) || reserved.has(name) || this.isTaken(name);
  }

  claim(wish: string, fallback: string): string {
    const stem = identifierFrom(wish, fallback);
    let name = stem;
    while (this.has(name)) {
      const suffix = (this.suffixes.get(stem) ?? 0) + 1;
      this.suffixes.set(stem, suffix);
      name = `${stem}_${suffix}`;
    }
    this.taken.add(name);
    return name;
  }

  /** At the end of its scope. */
  release(name: string): void {
    this.taken.delete(name);
  }
}
