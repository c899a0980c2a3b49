// `lowp`, `mediump` and `highp`. SPIR-V knows only two precisions, so the first two are the same.
import type { Span } from '../../../base/source.js';
import { Decoration } from '../../../spirv/generated/enums.js';
import { FALSE, TRUE } from '../../semantics/constants.js';
import { isImage } from '../../semantics/handles.js';
import { type Annotation, addDecoration } from '../../semantics/program.js';
import { ERROR, F32, I32, innermost, Trait, type Type, TypeKind, U32 } from '../../semantics/types.js';
import type { Context } from './context.js';
import type { Qualifiers } from './qualifiers.js';
import { Binding } from './scopes.js';
import { Stages } from './stages.js';
import { quoted, typeName } from './type-names.js';

export const PRECISION = 'precision';

/** The type whose default precision this one shares. Null if it has no precision. */
function headOf(declared: Type): string | null {
  const type = innermost(declared);
  if (type.traits & Trait.Opaque)
    return type.kind === TypeKind.Struct ? null : typeName(type).replace('texture', 'sampler');
  if (type.scalar === F32) return 'float';
  return type.scalar === I32 || type.scalar === U32 ? 'int' : null;
}

/** Defaults are scoped as names are, so each is kept under a word that no shader can spell. */
const wordFor = ({ scopes }: Context, head: string): number =>
  scopes.lexicon.wordOf(`the default precision of ${head}`);

function setDefault(context: Context, head: string, isRelaxed: boolean, { start, end }: Span): void {
  context.features.relaxedPrecision ||= isRelaxed;
  const name = { text: '', word: wordFor(context, head), start, end };
  context.scopes.add(new Binding(name, isRelaxed ? TRUE : FALSE, null, null));
}

/** `precision mediump float;` */
export function declarePrecision(context: Context, precision: string, type: Type, span: Span): void {
  const head =
    type === F32 || type === I32 || (type.traits & Trait.Opaque && type === innermost(type)) ? headOf(type) : null;
  if (head) setDefault(context, head, precision !== 'highp', span);
  else if (type !== ERROR)
    context.error(span, `a default precision is for 'float', 'int' or an opaque type, not ${quoted(type)}`);
}

function isRelaxedByDefault(context: Context, type: Type, span: Span): boolean {
  const head = headOf(type);
  const stated = head && context.scopes.find(wordFor(context, head));
  if (stated) return stated.value === TRUE;
  if (!head || !context.dialect.isEs) return false;
  const isFragment = context.stage.bit === Stages.Fragment;
  if (head === 'sampler2D' || head === 'samplerCube' || (head === 'int' && isFragment)) return true;
  if (head === 'float' ? isFragment : isImage(innermost(type)) || innermost(type).kind === TypeKind.Sampler) {
    context.error(span, `${quoted(type)} has no default precision here`, [
      { message: `qualify it, or declare one, as in 'precision highp ${head};'` },
    ]);
    setDefault(context, head, false, span);
  }
  return false;
}

/** Checks the precision of a declaration, and says whether it is less than full. */
export function isRelaxed(context: Context, qualifiers: Qualifiers, type: Type, span: Span): boolean {
  const { features, dialect } = context;
  const word = qualifiers.words.length > 0 ? qualifiers.wordIn(PRECISION) : undefined;
  if (!word && !features.relaxedPrecision && !dialect.isEs) return false;
  // The specification gives a block no precision, but glslang takes one there and ignores it.
  if (word && innermost(type).block) return false;
  if (word && !headOf(type)) {
    if (!(type.traits & Trait.Error)) context.error(word, `${quoted(type)} cannot have a precision`);
    return false;
  }
  const relaxed = word ? word.text !== 'highp' : isRelaxedByDefault(context, type, span);
  features.relaxedPrecision ||= relaxed;
  return relaxed && (!(type.traits & Trait.Opaque) || isImage(innermost(type)));
}

/** Gives a variable, a member or a function its precision and its other decorations. */
export function qualify(
  context: Context,
  target: { decorations: Annotation[] | null },
  qualifiers: Qualifiers,
  type: Type,
  span: Span,
): void {
  if (qualifiers.decorations) target.decorations = [...(target.decorations ?? []), ...qualifiers.decorations];
  if (
    isRelaxed(context, qualifiers, type, span) &&
    !target.decorations?.some(([kind]) => kind === Decoration.RelaxedPrecision)
  )
    addDecoration(target, Decoration.RelaxedPrecision);
}
