import { didYouMean } from '../../../base/words.js';
import { Version } from '../../../spirv/target.js';
import type { Attribute, TranslationUnit } from '../syntax/ast.js';
import type { Context } from './context.js';

/** In rising order. */
export const enum Level {
  Off,
  Info,
  Warning,
  Error,
}

/** The level of each diagnostic rule that has been set. */
export type Filters = ReadonlyMap<string, Level>;

export const SUBGROUP_MATRICES = 'chromium_experimental_subgroup_matrix';
export const PRINTING = 'chromium_print';

const LEVELS = ['off', 'info', 'warning', 'error'];
const RULES = ['derivative_uniformity', 'subgroup_uniformity', 'subgroup_matrix_uniformity'];
const EXTENSIONS = [
  'f16',
  'subgroups',
  'clip_distances',
  'dual_source_blending',
  'primitive_index',
  'subgroup_size_control',
  SUBGROUP_MATRICES,
];

export const FEATURES: readonly string[] = [
  'readonly_and_readwrite_storage_textures',
  'packed_4x8_integer_dot_product',
  'unrestricted_pointer_parameters',
  'pointer_composite_access',
  'uniform_buffer_standard_layout',
  'subgroup_id',
  'subgroup_uniformity',
  'texture_and_sampler_let',
  'texture_formats_tier1',
  'linear_indexing',
  'immediate_address_space',
  'fragment_depth',
  'swizzle_assignment',
  PRINTING,
];

/** The filters in force where these `diagnostic` attributes or directives apply. */
export function filtersWith(context: Context, attributes: readonly Attribute[], mayRepeat = false): Filters {
  if (attributes.length === 0) return context.filters;
  const own = new Map<string, Level>();
  for (const { name, words } of attributes) {
    if (name !== 'diagnostic') continue;
    const [severity, word] = words;
    const level = LEVELS.indexOf(severity.text);
    const rule = word.text.replace(/^chromium\.(?=subgroup_matrix)/, '');
    if (level < 0) context.error(severity, `a severity is off, info, warning or error, not '${severity.text}'`);
    if (!RULES.includes(rule) && !rule.includes('.'))
      context.reporter.warning(word, `there is no diagnostic rule '${rule}'${didYouMean(rule, RULES)}`);
    if (own.has(rule) && !(mayRepeat && own.get(rule) === level))
      context.error(word, `'${rule}' already has a severity`);
    own.set(rule, level);
  }
  return new Map([...context.filters, ...[...own].filter(([rule]) => RULES.includes(rule))]);
}

export function checkDirectives(context: Context, { enabled, required, filters }: TranslationUnit): void {
  for (const word of enabled) {
    const name = word.text === 'subgroup_matrix' ? SUBGROUP_MATRICES : word.text;
    if (!EXTENSIONS.includes(name))
      context.error(word, `the extension '${name}' is not supported${didYouMean(name, EXTENSIONS)}`);
    context.enabled.add(name);
    if (!name.includes('subgroup')) continue;
    context.enabled.add('subgroups');
    context.requireTarget(Version.V1_3, word, `'${name}'`);
  }
  for (const word of required) {
    if (!FEATURES.includes(word.text))
      context.error(word, `the language feature '${word.text}' is not supported${didYouMean(word.text, FEATURES)}`);
    context.required.add(word.text);
  }
  context.features.vulkanMemoryModel = context.enabled.has(SUBGROUP_MATRICES);
  context.filters = filtersWith(context, filters, true);
}
