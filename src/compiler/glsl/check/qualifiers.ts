// Qualifiers, and where each may stand.
//
// The parser reads qualifiers before it knows what they qualify. So it only collects them, each with its rule. A rule
// has a set of sites, which are the kinds of declaration that it applies to. Whatever turns out to be declared then
// calls `checkSite` with its own site, and one loop reports every qualifier that does not belong there.

import type { Span } from '../../../base/source.js';
import type { Decoration } from '../../../spirv/generated/enums.js';
import type { Annotation } from '../../semantics/program.js';
import type { Expression } from '../../semantics/tree.js';
import { Access } from '../../semantics/types.js';
import type { Context } from './context.js';
import type { Instruction } from './intrinsics.js';
import type { LayoutRule } from './layouts.js';
import type { Memory } from './memories.js';
import type { Name } from './scopes.js';
import { Stages } from './stages.js';

/** The things that can be qualified, as bits. */
export const enum Site {
  Local = 1 << 0,
  Global = 1 << 1,
  Shared = 1 << 2,
  /** A uniform that is not a block. */
  Resource = 1 << 3,
  UniformBlock = 1 << 4,
  BufferBlock = 1 << 5,
  UniformMember = 1 << 6,
  BufferMember = 1 << 7,
  StructMember = 1 << 8,
  Parameter = 1 << 9,
  Result = 1 << 10,
  /** `layout(...) uniform;` and `layout(...) buffer;` */
  BlockDefaults = 1 << 11,
  /** `layout(...) in;` */
  StageInput = 1 << 12,
  StageOutput = 1 << 13,
  /** `layout(...);` */
  Shader = 1 << 14,
  Input = 1 << 15,
  Output = 1 << 16,
  InputBlock = 1 << 17,
  OutputBlock = 1 << 18,
  InputMember = 1 << 19,
  OutputMember = 1 << 20,
  SharedBlock = 1 << 21,
  SharedMember = 1 << 22,
  HeapBlock = 1 << 23,
  HeapMember = 1 << 24,
  /** A variable or a block in one of the memories of `memories.ts`. */
  Special = 1 << 25,
  Block = UniformBlock | BufferBlock,
  BlockMember = UniformMember | BufferMember | SharedMember | HeapMember,
  Variable = Local | Global | Shared,
  Io = Input | Output,
  IoBlock = InputBlock | OutputBlock,
  IoMember = InputMember | OutputMember,
  AnyInput = StageInput | Input | InputBlock | InputMember,
  AnyOutput = StageOutput | Output | OutputBlock | OutputMember,
  Anywhere = (1 << 26) - 1,
}

const SITE_NAMES = [
  'a local variable',
  'a global variable',
  'a shared variable',
  'a uniform outside a block',
  'a uniform block',
  'a buffer block',
  'a member of a uniform block',
  'a member of a buffer block',
  'a member of a struct',
  'a parameter',
  "a function's result",
  'the defaults for blocks',
  "the stage's input",
  "the stage's output",
  'the shader as a whole',
  'an input',
  'an output',
  'an input block',
  'an output block',
  'a member of an input block',
  'a member of an output block',
  'a shared block',
  'a member of a shared block',
  'a heap block',
  'a member of a heap block',
  'this kind of variable',
];

export const enum Storage {
  None,
  In,
  Out,
  InOut,
  Uniform,
  Buffer,
  Shared,
  Heap,
  Special,
}

/** Where a qualifier can stand. */
export interface Placement {
  readonly sites: Site;
  readonly stages?: Stages;
  /** The stages in whose inputs, and in whose outputs, it can stand, where those differ. */
  readonly inputOf?: Stages;
  readonly outputOf?: Stages;
}

/** What a qualifying word does. */
export interface QualifierRule extends Placement {
  readonly storage?: Storage;
  readonly memory?: Memory;
  readonly access?: Access;
  readonly decoration?: Decoration;
  /** A declaration can have only one word of each group. */
  readonly group?: string;
  /** Whether a syntax of its own follows the word, as `parse/syntax.ts` describes. Such a word may be repeated. */
  readonly hasSyntax?: boolean;
}

/** One word, or one item of a `layout(...)`. */
export interface Qualifier<Rule extends Placement = Placement> extends Span {
  readonly text: string;
  readonly rule: Rule;
}

export interface LayoutItem extends Qualifier<LayoutRule> {
  readonly value: number;
  /** What follows `=`. */
  readonly expression: Expression | null;
}

export class Qualifiers {
  storage = Storage.None;
  memory: Memory | null = null;
  access = Access.None;
  instruction: Instruction | null = null;
  decorations: Annotation[] | null = null;
  readonly words: Qualifier<QualifierRule>[] = [];
  readonly layout: LayoutItem[] = [];

  word(text: string): Qualifier | undefined {
    return this.words.find((word) => word.text === text);
  }

  wordIn(group: string): Qualifier | undefined {
    return this.words.find(({ rule }) => rule.group === group);
  }

  /** The last of these names, since it overrides the earlier ones. */
  layoutItem(...names: string[]): LayoutItem | undefined {
    for (let i = this.layout.length - 1; i >= 0; i--) if (names.includes(this.layout[i].text)) return this.layout[i];
    return undefined;
  }

  /** Replaces an earlier decoration of the same kind. */
  decorate(...decoration: Annotation): void {
    this.decorations = [...(this.decorations ?? []).filter(([kind]) => kind !== decoration[0]), decoration];
  }
}

export const NO_QUALIFIERS = new Qualifiers();

export function addWord(context: Context, qualifiers: Qualifiers, name: Name, rule: QualifierRule): void {
  const { storage, memory, group, decoration, access = Access.None } = rule;
  if (storage !== undefined) {
    const isInAndOut = qualifiers.storage + storage === Storage.InOut && qualifiers.storage !== Storage.None;
    if (qualifiers.storage !== Storage.None && !isInAndOut)
      context.error(name, 'a declaration can have only one storage qualifier');
    qualifiers.storage = isInAndOut ? Storage.InOut : storage;
    qualifiers.memory = memory ?? null;
  } else if (qualifiers.words.length > 0 && !rule.hasSyntax && qualifiers.word(name.text)) {
    context.error(name, `'${name.text}' is repeated`);
  } else if (group && qualifiers.wordIn(group)) {
    context.error(name, `a declaration can have only one ${group} qualifier`);
  }
  if (access & Access.AnyCoherent && qualifiers.access & Access.AnyCoherent & ~access)
    context.error(name, 'a declaration can have only one kind of coherence');
  if (access & Access.Precise) context.usesPrecise = true;
  if (decoration !== undefined) qualifiers.decorate(decoration);
  qualifiers.access |= access;
  qualifiers.words.push({ text: name.text, rule, start: name.start, end: name.end });
}

export const FIRST_WITH_ANY_ORDER = 420;

function rankOf({ text, rule }: Qualifier<QualifierRule>): number {
  if (rule.storage !== undefined) return ORDER.indexOf('storage');
  return ORDER.indexOf(rule.group ?? text);
}

const ORDER = ['precise', 'invariant', 'interpolation', 'auxiliary storage', 'storage', 'precision'];

/** Older desktop versions take qualifiers in one order only. */
export function checkOrder({ dialect }: Context, { words }: Qualifiers): void {
  const ranked = words.filter((word) => rankOf(word) >= 0);
  const late = ranked.findIndex((word, i) => i > 0 && rankOf(word) < rankOf(ranked[i - 1]));
  if (late > 0 && !dialect.isEs)
    dialect.require(
      ['GL_ARB_shading_language_420pack'],
      ranked[late],
      `'${ranked[late].text}' after '${ranked[late - 1].text}'`,
    );
}

/** Null if the qualifier can stand at this site, in this stage. */
export function whyMisplaced({ stage }: Context, { text, rule }: Qualifier, site: Site): string | null {
  const { sites, stages = Stages.All, inputOf = stages, outputOf = stages } = rule;
  if (sites & site && (site & Site.AnyInput ? inputOf : site & Site.AnyOutput ? outputOf : stages) & stage.bit)
    return null;
  return `'${text}' does not apply to ${SITE_NAMES[Math.log2(site)]}${sites & site ? ` in ${stage.noun}` : ''}`;
}

function checkAll(context: Context, qualifiers: readonly Qualifier[], site: Site): void {
  for (let i = 0; i < qualifiers.length; i++) {
    const reason = whyMisplaced(context, qualifiers[i], site);
    if (reason) context.error(qualifiers[i], reason);
  }
}

/** Reports the qualifiers that do not belong on this kind of declaration. */
export function checkSite(context: Context, { words, layout }: Qualifiers, site: Site): void {
  checkAll(context, words, site);
  checkAll(context, layout, site);
}

/** Gives a variable, a member or a function the decorations that its qualifiers stand for. */
export function copyDecorations({ decorations }: Qualifiers, target: { decorations: Annotation[] | null }): void {
  if (decorations) target.decorations = [...(target.decorations ?? []), ...decorations];
}
