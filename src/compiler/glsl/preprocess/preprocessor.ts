import { Abandoned, type Reporter } from '../../../base/diagnostics.js';
import { Limit } from '../../../base/limits.js';
import { COMMAND_LINE, NOWHERE, type SourceFile, type SourceMap, type Span } from '../../../base/source.js';
import { didYouMean } from '../../../base/words.js';
import { ConditionReader } from './condition.js';
import { Expander } from './expander.js';
import type { Lexicon } from './lexicon.js';
import { Macro, parseMacro } from './macro.js';
import { DIRECTIVE_NAMES, Directive, type Outline, type Segment } from './outline.js';
import { Definition, type LanguageVersion, MacroTable, type Platform } from './predefined.js';
import { checkMacroBody, checkMacroName, checkPragma, type NamingRules } from './rules.js';
import { END, type Token, TokenKind, textOf } from './tokens.js';

export interface IncludedFile {
  fileName: string;
  source: string;
}

/** `isAngled` is for `#include <name>`. */
export type IncludeResolver = (name: string, includer: string, isAngled?: boolean) => IncludedFile | undefined;

export interface PreprocessOptions {
  readonly defines: Readonly<Record<string, string>>;
  readonly include: IncludeResolver | undefined;
  /** Text to read just after `#version`. */
  readonly preamble?: string;
  /** What to take in place of the operands of `#version`, which the source then need not have. */
  readonly forcedVersion?: string;
}

/** Hears the directives that concern the language and not the text. Tokens come at their positions. */
export interface DirectiveListener extends LanguageVersion, NamingRules {
  setVersion(operands: readonly Token[], directive: Span): void;
  setExtension(operands: readonly Token[], directive: Span): void;
  pragma(operands: readonly Token[]): void;
}

export interface Reading {
  readonly file: SourceFile;
  readonly outline: Outline;
  index: number;
}

/** The version of GL_KHR_vulkan_glsl. */
const VULKAN = 100;

/** Follows directives and includes, and hands the text in between to the expander. */
export class Preprocessor extends Expander {
  private readonly readings: Reading[] = [];
  private readonly includedOnce = new Set<string>();
  private includes = 0;
  private characters = 0;
  private sourceTokens = 0;
  private sourceNumber = 0;
  private hasStarted = false;

  constructor(
    lexicon: Lexicon,
    sources: SourceMap,
    reporter: Reporter,
    private readonly listener: DirectiveListener,
    platform: Platform,
    private readonly options: PreprocessOptions,
  ) {
    super(lexicon, sources, reporter, new MacroTable(lexicon, platform, listener));
  }

  start(main: IncludedFile): SourceFile {
    const { defines, forcedVersion } = this.options;
    this.computeMacro('__LINE__', (position) => this.sources.locate(position).line);
    this.computeMacro('__FILE__', () => this.sourceNumber);
    this.computeMacro('__VERSION__', () => this.listener.version);
    this.computeMacro('VULKAN', () => VULKAN);
    // One text each, so that a stray comment mark in one value cannot swallow the next.
    for (const name in defines) this.run(`#define ${name} ${defines[name]}`);
    const file = this.open(main, null);
    if (forcedVersion !== undefined) {
      const { outline, file: synthetic } = this.take(forcedVersion);
      const operands = outline.tokensOf(outline.segments[0]).map((token) => token.moved(synthetic.base));
      this.setVersion(operands, operands[0]);
    }
    return file;
  }

  /** In older GLSL, `#line` numbers its own line and not the next. */
  protected get lineDirectiveLag(): number {
    return !this.listener.isEs && this.listener.version < 330 ? 1 : 0;
  }

  protected refill(): boolean {
    const { readings } = this;
    while (readings.length > 0) {
      const reading = readings[readings.length - 1];
      const { outline } = reading;
      if (reading.index === outline.segments.length) {
        readings.pop();
        continue;
      }
      const segment = outline.segments[reading.index++];
      this.countTokens(segment, reading);
      if (segment.directive !== Directive.None) {
        this.obey(segment, reading);
        this.hasStarted ||= !reading.file.isSynthetic;
      } else if (outline.tokensOf(segment).length > 0) {
        this.hasStarted ||= !reading.file.isSynthetic;
        this.read(outline.tokensOf(segment), reading.file.base);
        return true;
      }
    }
    return false;
  }

  private countTokens(segment: Segment, reading: Reading): void {
    this.sourceTokens += reading.outline.tokensOf(segment).length;
    if (this.sourceTokens > Limit.SourceTokens)
      this.reporter.fatal(NOWHERE, `the source and its includes have more than ${Limit.SourceTokens} tokens`);
  }

  private computeMacro(name: string, compute: (position: number) => number): void {
    this.macros.set(this.lexicon.wordOf(name), new Definition(compute, 0));
  }

  /** Opens some text of the caller's, and does not put it in line to be read. */
  private take(source: string): Reading {
    this.open({ fileName: COMMAND_LINE, source }, null);
    return this.readings.pop() as Reading;
  }

  /** Obeys a text of `#define` lines at once. */
  private run(source: string): void {
    const reading = this.take(source);
    for (const segment of reading.outline.segments)
      if (segment.directive === Directive.Define) this.define(segment, reading);
  }

  private open({ fileName, source }: IncludedFile, includedAt: Span | null): SourceFile {
    this.characters += source.length;
    if (this.characters > Limit.SourceLength) {
      this.reporter.fatal(
        includedAt ?? { start: 0, end: 0 },
        `the source and its includes have more than ${Limit.SourceLength} characters`,
      );
    }
    const file = this.sources.addFile(fileName, source, includedAt);
    const outline = this.lexicon.outlineOf(file.text);
    for (const problem of outline.problems) this.reporter.error(moved(problem, file.base), problem.message);
    if (outline.isUnclosed) throw new Abandoned();
    this.readings.push({ file, outline, index: 0 });
    return file;
  }

  protected obey(segment: Segment, reading: Reading): void {
    switch (segment.directive) {
      case Directive.If:
      case Directive.Ifdef:
      case Directive.Ifndef:
        this.chooseBranch(segment, reading);
        break;
      case Directive.Elif:
      case Directive.Else:
        // The branch that was chosen ends here.
        if (segment.directive === Directive.Else) this.expectNoMore(segment, reading, 0);
        for (
          let branch = segment;
          branch.directive !== Directive.Endif;
          branch = reading.outline.segments[reading.index]
        )
          reading.index = branch.next;
        break;
      case Directive.Endif:
        this.expectNoMore(segment, reading, 0);
        break;
      case Directive.Define:
        this.define(segment, reading);
        break;
      case Directive.Undef: {
        const name = this.macroName(segment, reading);
        if (name && this.mayDefine(name, reading)) this.macros.set(name.word, null);
        break;
      }
      default:
        this.obeyRare(segment, reading);
    }
  }

  private obeyRare(segment: Segment, reading: Reading): void {
    const { outline, file } = reading;
    const head = headOf(segment, reading);
    const operands = outline.tokensOf(segment).map((token) => token.moved(file.base));
    switch (segment.directive) {
      case Directive.Include:
        this.include(operands, head, file);
        break;
      case Directive.Line:
        this.renumber(segment, reading);
        break;
      case Directive.Error:
        this.reporter.error(head, `#error ${textOf(operands)}`.trim());
        break;
      case Directive.Warning:
        this.reporter.warning(head, `#warning ${textOf(operands)}`.trim());
        break;
      case Directive.Pragma:
        checkPragma(this.reporter, operands);
        if (operands[0]?.text === 'once') this.includedOnce.add(file.name);
        else this.listener.pragma(operands);
        break;
      case Directive.Extension:
        this.listener.setExtension(operands, head);
        break;
      case Directive.Version:
        this.obeyVersion(operands, head, file);
        break;
      default: {
        const name = /\w*$/.exec(outline.text.slice(segment.start, segment.body))?.[0] || operands[0]?.text;
        if (name) this.reporter.error(head, `unknown directive '#${name}'${didYouMean(name, DIRECTIVE_NAMES)}`);
      }
    }
  }

  private obeyVersion(operands: readonly Token[], head: Span, file: SourceFile): void {
    const { reporter, options } = this;
    const written = textOf(operands);
    if (this.hasStarted) reporter.error(head, '#version must come before everything but comments');
    else if (written.endsWith(' es') && /[^ \t]/.test(file.text.slice(0, head.start - file.base)))
      reporter.error(head, 'in GLSL ES, #version must come first, even before comments and blank lines');
    if (options.forcedVersion === undefined) this.setVersion(operands, head);
    else if (written.replace(' core', '') !== options.forcedVersion.replace(' core', ''))
      reporter.warning(head, `the version is forced to be ${options.forcedVersion}, in place of ${written}`);
  }

  private setVersion(operands: readonly Token[], directive: Span): void {
    this.listener.setVersion(operands, directive);
    this.macros.predefine();
    const { preamble } = this.options;
    if (preamble && !this.hasStarted) this.open({ fileName: COMMAND_LINE, source: preamble }, null);
  }

  private chooseBranch(first: Segment, reading: Reading): void {
    for (let branch = first; !this.holds(branch, reading); branch = reading.outline.segments[branch.next])
      reading.index = branch.next + 1;
  }

  private holds(branch: Segment, reading: Reading): boolean {
    const { directive } = branch;
    if (directive === Directive.Else || directive === Directive.Endif) {
      this.expectNoMore(branch, reading, 0);
      return true;
    }
    if (directive === Directive.If || directive === Directive.Elif)
      return this.evaluate(branch, reading, (reader) => reader.expression() !== 0n);
    const name = this.macroName(branch, reading);
    return name !== null && (this.macros.get(name.word) !== null) === (directive === Directive.Ifdef);
  }

  private evaluate<Result>(segment: Segment, reading: Reading, read: (reader: ConditionReader) => Result): Result {
    const head = headOf(segment, reading);
    return this.within(reading.outline.tokensOf(segment), reading.file.base, head, () => {
      const reader = new ConditionReader(this, head, this.listener.isEs);
      const result = read(reader);
      reader.expectEnd();
      return result;
    });
  }

  private macroName(segment: Segment, reading: Reading): Token | null {
    const name = reading.outline.tokensOf(segment)[0] ?? END;
    if (name.word >= 0) {
      this.expectNoMore(segment, reading, 1);
      return name;
    }
    this.reporter.error(headOf(segment, reading), 'expected the name of a macro');
    return null;
  }

  private expectNoMore(segment: Segment, { outline, file }: Reading, count: number): void {
    const tokens = outline.tokensOf(segment);
    if (tokens.length > count)
      this.reporter.error(
        moved(tokens[count], file.base),
        `unexpected '${tokens[count].text}' at the end of the directive`,
      );
  }

  private mayDefine(name: Token, { file }: Reading): boolean {
    return checkMacroName(this.reporter, name.text, moved(name, file.base), this.listener);
  }

  private define(segment: Segment, reading: Reading): void {
    const { outline, file } = reading;
    segment.macro ??= parseMacro(outline.tokensOf(segment), outline.headOf(segment));
    const { macro } = segment;
    if (!(macro instanceof Macro)) {
      this.reporter.error(moved(macro, file.base), macro.message);
      return;
    }
    if (!this.mayDefine(macro.name, reading)) return;
    checkMacroBody(this.reporter, macro, file.base, this.listener.isEs);
    const earlier = this.macros.get(macro.name.word);
    if (
      typeof earlier?.macro === 'function' &&
      macro.name.text === 'VULKAN' &&
      !file.isSynthetic &&
      textOf(macro.body) !== `${VULKAN}`
    )
      this.reporter.error(moved(macro.name, file.base), `the macro 'VULKAN' is already defined as ${VULKAN}`);
    if (earlier?.macro instanceof Macro && !earlier.macro.equals(macro)) {
      const note = { message: 'the earlier definition is here', span: moved(earlier.macro.name, earlier.base) };
      this.reporter.error(
        moved(macro.name, file.base),
        `the macro '${macro.name.text}' is already defined differently`,
        [note],
      );
    }
    this.macros.set(macro.name.word, new Definition(macro, file.base));
  }

  private renumber(segment: Segment, reading: Reading): void {
    this.evaluate(segment, reading, (reader) => {
      const line = Number(reader.expression());
      const name = reader.token.kind === TokenKind.String ? reader.token.text.slice(1, -1) : null;
      if (name !== null) reader.advance();
      else if (reader.token !== END) this.sourceNumber = Number(reader.expression());
      const end = reading.file.base + reading.outline.original(segment.end - 1);
      if (line < 0 || line > 0x7fff_ffff) this.reporter.error(headOf(segment, reading), `${line} is not a line number`);
      else if (!reader.hasFailed) reading.file.renumber(end, line + this.lineDirectiveLag, name);
    });
  }

  private include(operands: readonly Token[], head: Span, includer: SourceFile): void {
    const { reporter } = this;
    const match = /^"(.*)"$|^<(.*)>$/.exec(textOf(operands));
    if (!match) throw reporter.fatal(operands[0] ?? head, 'expected a file name in quotes or angle brackets');
    const name = match[1] ?? match[2];
    const span = { start: operands[0].start, end: operands[operands.length - 1].end };
    if (this.readings.length > Limit.IncludeDepth)
      reporter.fatal(span, `includes are nested more than ${Limit.IncludeDepth} deep`);
    if (++this.includes > Limit.Includes) reporter.fatal(span, `there are more than ${Limit.Includes} includes`);
    const { include } = this.options;
    if (!include) throw reporter.fatal(span, `cannot include '${name}' without the 'include' option`);
    const found =
      include(name, includer.name, match[1] === undefined) ?? reporter.fatal(span, `cannot find the include '${name}'`);
    if (!this.includedOnce.has(found.fileName)) this.open(found, span);
  }
}

const moved = ({ start, end }: Span, shift: number): Span => ({ start: start + shift, end: end + shift });
const headOf = (segment: Segment, { outline, file }: Reading): Span => moved(outline.headOf(segment), file.base);
