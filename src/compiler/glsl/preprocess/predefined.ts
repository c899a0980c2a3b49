// The macros that a shader starts with.
import type { Lexicon } from './lexicon.js';
import type { Macro } from './macro.js';

/** A macro as one compile has it. */
export class Definition {
  isExpanding = false;

  constructor(
    /** For one of the compiler's own, what gives its value at a position. */
    readonly macro: Macro | ((position: number) => number),
    /** The position of the file that defines it. */
    readonly base: number,
  ) {}
}

/** What the `GL_` macros follow from. */
export interface Platform {
  readonly stageMacro: string;
  readonly extensions: { has(name: string): boolean };
}

export interface LanguageVersion {
  readonly version: number;
  readonly isEs: boolean;
}

const FIRST_WITH_PROFILES = 150;

function isPredefined(name: string, { stageMacro, extensions }: Platform, { version, isEs }: LanguageVersion): boolean {
  switch (name) {
    case 'GL_ES':
    case 'GL_es_profile':
      return isEs;
    case 'GL_core_profile':
      return !isEs && version >= FIRST_WITH_PROFILES;
    case 'GL_FRAGMENT_PRECISION_HIGH':
    case stageMacro:
      return true;
    default:
      return extensions.has(name) && !(isEs ? /^GL_(ARB|AMD)_/ : /^GL_(OES|ANDROID)_/).test(name);
  }
}

/**
 * The macro that each word names. There are hundreds of `GL_` macros, so one is defined only once some text has
 * spelled its name.
 */
export class MacroTable {
  private readonly definitions: (Definition | null)[];
  private readonly one = new Definition(() => 1, 0);

  constructor(
    private readonly lexicon: Lexicon,
    private readonly platform: Platform,
    private readonly language: LanguageVersion,
  ) {
    this.definitions = new Array(lexicon.spellings.length).fill(null);
    this.predefine();
  }

  get(word: number): Definition | null {
    if (word >= this.definitions.length) this.grow();
    return this.definitions[word];
  }

  set(word: number, definition: Definition | null): void {
    if (word >= this.definitions.length) this.grow();
    this.definitions[word] = definition;
  }

  /** To be called again when the version is known. */
  predefine(): void {
    const { reservedWords, spellings } = this.lexicon;
    for (const word of reservedWords) this.set(word, this.predefined(spellings[word]));
  }

  private predefined(name: string): Definition | null {
    return name.startsWith('GL_') && isPredefined(name, this.platform, this.language) ? this.one : null;
  }

  private grow(): void {
    const { definitions, lexicon } = this;
    while (definitions.length < lexicon.spellings.length)
      definitions.push(this.predefined(lexicon.spellings[definitions.length]));
  }
}
