import type { Span } from '../../base/source.js';
import { didYouMean } from '../../base/words.js';
import { type Expression, Kind } from '../../semantics/tree.js';
import { Access, ERROR, isIntegerScalar } from '../../semantics/types.js';
import type { Gate } from '../records.js';
import type { Context } from './context.js';
import type { Instruction } from './intrinsics.js';
import type { Name } from './scopes.js';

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
  Block = UniformBlock | BufferBlock,
  BlockMember = UniformMember | BufferMember,
  Variable = Local | Global | Shared,
  Anywhere = (1 << 13) - 1,
}

// biome-ignore format: a table
const SITE_NAMES = [
  'a local variable', 'a global variable', 'a shared variable', 'a uniform outside a block', 'a uniform block', 'a buffer block',
  'a member of a uniform block', 'a member of a buffer block', 'a member of a struct', 'a parameter', "a function's result",
  'the defaults for blocks', "the stage's input",
];

export const enum Storage {
  None,
  In,
  Out,
  InOut,
  Uniform,
  Buffer,
  Shared,
}

/** One word, or one item of a `layout(...)`. */
export interface Qualifier extends Span {
  readonly text: string;
  readonly sites: Site;
  readonly value: number;
}

export class Qualifiers {
  storage = Storage.None;
  access = Access.None;
  instruction: Instruction | null = null;
  readonly words: Qualifier[] = [];
  readonly layout: Qualifier[] = [];

  word(text: string): Qualifier | undefined {
    return this.words.find((word) => word.text === text);
  }

  /** The last of these names, since it overrides the earlier ones. */
  layoutItem(...names: string[]): Qualifier | undefined {
    for (let i = this.layout.length - 1; i >= 0; i--) if (names.includes(this.layout[i].text)) return this.layout[i];
    return undefined;
  }
}

export const NO_QUALIFIERS = new Qualifiers();

/** What a qualifying word does. */
export interface QualifierRule {
  readonly sites: Site;
  readonly storage?: Storage;
  readonly access?: Access;
}

export function addWord(
  context: Context,
  qualifiers: Qualifiers,
  name: Name,
  { sites, storage, access = Access.None }: QualifierRule,
): void {
  if (storage !== undefined) {
    const isInAndOut = qualifiers.storage + storage === Storage.InOut && qualifiers.storage !== Storage.None;
    if (qualifiers.storage !== Storage.None && !isInAndOut)
      context.error(name, 'a declaration can have only one storage qualifier');
    qualifiers.storage = isInAndOut ? Storage.InOut : storage;
  } else if (qualifiers.words.length > 0 && qualifiers.word(name.text)) {
    context.error(name, `'${name.text}' is repeated`);
  }
  if (access & Access.AnyCoherent && qualifiers.access & Access.AnyCoherent & ~access)
    context.error(name, 'a declaration can have only one kind of coherence');
  if (access & Access.Precise) context.usesPrecise = true;
  qualifiers.access |= access;
  qualifiers.words.push({ text: name.text, sites, value: 0, start: name.start, end: name.end });
}

interface LayoutRule {
  readonly sites: Site;
  /** The least value, for an item that takes one. */
  readonly least?: number;
  readonly isPowerOfTwo?: boolean;
  readonly gate?: Gate;
}

const PACKING: LayoutRule = { sites: Site.Block | Site.BlockDefaults };
const ORDER: LayoutRule = { sites: Site.Block | Site.BlockMember | Site.BlockDefaults };
const SLOT: LayoutRule = { sites: Site.Block | Site.Resource, least: 0 };
const LOCAL_SIZE: LayoutRule = { sites: Site.StageInput, least: 1 };
const LOCAL_SIZE_ID: LayoutRule = { sites: Site.StageInput, least: 0 };
const REFERENCES = ['GL_EXT_buffer_reference'];
const HEAPS = ['GL_EXT_descriptor_heap'];

const LAYOUT_RULES: Readonly<Record<string, LayoutRule>> = {
  std140: PACKING,
  std430: PACKING,
  scalar: { sites: PACKING.sites, gate: ['GL_EXT_scalar_block_layout'] },
  row_major: ORDER,
  column_major: ORDER,
  set: SLOT,
  binding: SLOT,
  offset: { sites: Site.BlockMember, least: 0 },
  align: { sites: Site.Block | Site.BlockMember, least: 1, isPowerOfTwo: true },
  push_constant: { sites: Site.UniformBlock },
  constant_id: { sites: Site.Global, least: 0 },
  local_size_x: LOCAL_SIZE,
  local_size_y: LOCAL_SIZE,
  local_size_z: LOCAL_SIZE,
  local_size_x_id: LOCAL_SIZE_ID,
  local_size_y_id: LOCAL_SIZE_ID,
  local_size_z_id: LOCAL_SIZE_ID,
  buffer_reference: { sites: Site.BufferBlock, gate: REFERENCES },
  buffer_reference_align: { sites: Site.BufferBlock, least: 1, isPowerOfTwo: true, gate: REFERENCES },
  descriptor_heap: { sites: SLOT.sites, gate: HEAPS },
  descriptor_stride: { sites: SLOT.sites, least: 1, isPowerOfTwo: true, gate: HEAPS },
};

const LARGEST_VALUE = 0x7fff_ffff;
const IMAGE_FORMAT = /^(r|rg|rgba|rgb10_a2|r11f_g11f_b10f)(8|16|32|64)?(f|i|ui|_snorm)?$/;

function whyUnknown(text: string): string {
  if (text === 'packed' || text === 'shared') return `Vulkan has no '${text}' layout`;
  if (IMAGE_FORMAT.test(text)) return `images are not supported yet, and '${text}' is the format of one`;
  return `unknown layout qualifier '${text}' for a compute shader${didYouMean(text, Object.keys(LAYOUT_RULES))}`;
}

function whyNotValue(text: string, { least, isPowerOfTwo }: LayoutRule, value: Expression | null): string | null {
  if (least === undefined) return value && `'${text}' takes no value`;
  if (!value) return `'${text}' needs a value, as in '${text} = ${least}'`;
  if (value.kind !== Kind.Constant || !isIntegerScalar(value.type)) return `'${text}' must be a constant integer`;
  const number = Number(value.bits);
  if (number < least || number > LARGEST_VALUE) return `'${text}' must be from ${least} to ${LARGEST_VALUE}`;
  return isPowerOfTwo && (number & (number - 1)) !== 0 ? `'${text}' must be a power of two` : null;
}

export function addLayoutItem(context: Context, qualifiers: Qualifiers, name: Name, value: Expression | null): void {
  const text = name.text.toLowerCase();
  if (!Object.hasOwn(LAYOUT_RULES, text)) {
    context.error(name, whyUnknown(name.text));
    return;
  }
  const rule = LAYOUT_RULES[text];
  const reason = whyNotValue(text, rule, value);
  if (reason && value?.type !== ERROR) context.error(name, reason);
  if (rule.gate) context.dialect.require(rule.gate, name, `'${text}'`);
  const number = !reason && value?.kind === Kind.Constant ? Number(value.bits) : (rule.least ?? 0);
  qualifiers.layout.push({ text, sites: rule.sites, value: number, start: name.start, end: name.end });
}

function checkAll(context: Context, qualifiers: readonly Qualifier[], site: Site): void {
  for (let i = 0; i < qualifiers.length; i++) {
    if (!(qualifiers[i].sites & site))
      context.error(qualifiers[i], `'${qualifiers[i].text}' does not apply to ${SITE_NAMES[Math.log2(site)]}`);
  }
}

/** Reports the qualifiers that do not belong on this kind of declaration. */
export function checkSite(context: Context, { words, layout }: Qualifiers, site: Site): void {
  checkAll(context, words, site);
  checkAll(context, layout, site);
}
