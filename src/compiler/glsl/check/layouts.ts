// The items of `layout(...)`. Those that most shaders use are here, and families bring the rest.

import { didYouMean } from '../../../base/words.js';
import type { Decoration, ImageFormat } from '../../../spirv/generated/enums.js';
import { type Expression, Kind } from '../../semantics/tree.js';
import { ERROR, isIntegerScalar } from '../../semantics/types.js';
import type { Context } from './context.js';
import type { BlockDeclarer } from './hooks.js';
import { type LayoutItem, type Placement, type Qualifiers, Site, whyMisplaced } from './qualifiers.js';
import type { Gate } from './records.js';
import type { Name } from './scopes.js';
import { Stages } from './stages.js';
import { type Availability, requireVersion } from './versions.js';

export interface LayoutRule extends Placement {
  /** The least value, for an item that takes one. */
  readonly least?: number;
  readonly most?: number;
  readonly isPowerOfTwo?: boolean;
  /** Whether the value may be any expression, which the declaration then checks. */
  readonly takesExpression?: boolean;
  readonly gate?: Gate;
  readonly versions?: Availability;
  /** With the value as its operand, if there is one. */
  readonly decoration?: Decoration;
  readonly format?: ImageFormat;
  /** The one built-in variable in whose redeclaration it can stand. */
  readonly builtIn?: string;
  /** What it settles. Of the items of one declaration that settle the same, the last counts. */
  readonly setting?: string;
  /** What it does to the shader as a whole. */
  readonly apply?: (context: Context, item: LayoutItem, site: Site) => void;
  /** Declares a block that has the item, in place of what its storage qualifier would do. */
  readonly declareBlock?: BlockDeclarer;
}

const LAID_OUT = Site.Block | Site.SharedBlock | Site.IoBlock | Site.BlockDefaults;
const PACKING: LayoutRule = { sites: LAID_OUT };
const ORDER: LayoutRule = { sites: LAID_OUT | Site.HeapBlock | Site.BlockMember | Site.IoMember };
const SLOT: LayoutRule = { sites: Site.Block | Site.Resource, least: 0 };
const LOCAL_SIZE: LayoutRule = { sites: Site.StageInput, stages: Stages.Workgroup, least: 1 };
const LOCAL_SIZE_ID: LayoutRule = { ...LOCAL_SIZE, least: 0 };
const REFERENCES = ['GL_EXT_buffer_reference'];

const BASIC_RULES: Readonly<Record<string, LayoutRule>> = {
  std140: PACKING,
  std430: PACKING,
  scalar: { sites: LAID_OUT, gate: ['GL_EXT_scalar_block_layout'] },
  row_major: ORDER,
  column_major: ORDER,
  set: SLOT,
  binding: { ...SLOT, versions: { desktop: 420, es: 310, gate: ['GL_ARB_shading_language_420pack'] } },
  offset: { sites: Site.BlockMember | Site.IoMember, least: 0 },
  align: { sites: Site.Block | Site.SharedBlock | Site.BlockMember, least: 1, isPowerOfTwo: true },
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
};

const LARGEST_VALUE = 0x7fff_ffff;
const ONLY_IN_OPENGL = ['packed', 'shared', 'pixel_center_integer'];

function whyUnknown(context: Context, text: string): string {
  if (ONLY_IN_OPENGL.includes(text)) return `Vulkan has no '${text}' layout`;
  const known = [...Object.keys(BASIC_RULES), ...context.registry.layouts.keys()];
  return `unknown layout qualifier '${text}'${didYouMean(text, known)}`;
}

function whyNotValue(text: string, rule: LayoutRule, value: Expression | null): string | null {
  const { least, most = LARGEST_VALUE, isPowerOfTwo } = rule;
  if (least === undefined) return value && `'${text}' takes no value`;
  if (!value) return `'${text}' needs a value, as in '${text} = ${least}'`;
  if (rule.takesExpression && value.kind !== Kind.Constant) return null;
  if (value.kind !== Kind.Constant || !isIntegerScalar(value.type)) return `'${text}' must be a constant integer`;
  const number = Number(value.bits);
  if (number < least || number > most) return `'${text}' must be from ${least} to ${most}`;
  return isPowerOfTwo && (number & (number - 1)) !== 0 ? `'${text}' must be a power of two` : null;
}

export function addLayoutItem(context: Context, qualifiers: Qualifiers, name: Name, given: Expression | null): void {
  const { text, start, end } = name;
  const key = text.toLowerCase();
  const rule = Object.hasOwn(BASIC_RULES, key) ? BASIC_RULES[key] : context.registry.layouts.get(key);
  if (!rule) {
    context.error(name, whyUnknown(context, text));
    return;
  }
  const reason = whyNotValue(text, rule, given);
  if (reason && given?.type !== ERROR) context.error(name, reason);
  if (rule.gate) context.dialect.require(rule.gate, name, `'${text}'`);
  if (rule.versions) requireVersion(context, rule.versions, name, `'${text}'`);
  const value = !reason && given?.kind === Kind.Constant ? Number(given.bits) : (rule.least ?? 0);
  if (rule.decoration !== undefined) qualifiers.decorate(rule.decoration, given ? value : undefined);
  qualifiers.layout.push({ text: key, rule, value, expression: given, start, end });
}

/** Lets the items that are in their place act on the shader as a whole. */
export function applyLayouts(context: Context, { layout }: Qualifiers, site: Site): void {
  const settingOf = ({ rule, text }: LayoutItem): string => rule.setting ?? text;
  for (const item of layout) {
    if (!item.rule.apply || whyMisplaced(context, item, site)) continue;
    if (layout.findLast((other) => settingOf(other) === settingOf(item)) === item) item.rule.apply(context, item, site);
  }
}
