// Which locations and components each input and output takes.
import type { Span } from '../../../base/source.js';
import { Decoration, StorageClass } from '../../../spirv/generated/enums.js';
import { type Annotation, addDecoration, hasDecoration, type Variable } from '../../semantics/program.js';
import {
  innermost,
  isFloat,
  isScalarOrVector,
  isUnsized,
  type Member,
  Trait,
  type Type,
  TypeKind,
} from '../../semantics/types.js';
import type { MemberDeclaration } from '../check/blocks.js';
import type { Context } from '../check/context.js';
import type { Qualifiers } from '../check/qualifiers.js';
import { quoted } from '../check/type-names.js';
import { isAll } from './arrayed.js';

/** Far more than any device has. */
export const LOCATIONS = 4096;
const COMPONENTS = 4;
const INTERPOLATION: readonly unknown[] = [
  Decoration.Flat,
  Decoration.NoPerspective,
  Decoration.Centroid,
  Decoration.Sample,
];

const NEED_NO_LOCATION = [Decoration.BuiltIn, Decoration.Location, Decoration.PerTaskNV];

type Decorated = { decorations: Annotation[] | null };

/** All views share the locations of one. */
const inOneView = (type: Type, owner: Decorated): Type =>
  type.kind === TypeKind.Array && hasDecoration(owner, Decoration.PerViewNV) ? type.element : type;

/** An array that was declared without a length may have been declared again with one. */
const finalType = (owner: Variable | Member, type: Type): Type => (isUnsized(type) ? owner.type : type);

const componentsIn = (type: Type): number => type.length * (type.format.width === 64 ? 2 : 1);

function locationsIn(type: Type): number {
  if (type.kind === TypeKind.Struct)
    return type.members.reduce((sum, member) => sum + locationsIn(inOneView(member.type, member)), 0);
  if (type.kind === TypeKind.Array || type.kind === TypeKind.Matrix)
    return Math.max(type.length, 1) * locationsIn(type.element);
  return Math.ceil(componentsIn(type) / COMPONENTS);
}

/** Those that share a location must agree in this. */
function signatureOf(type: Type, { decorations }: Decorated): string {
  const { scalar } = innermost(type);
  const marks = decorations?.map(([kind]) => kind).filter((kind) => INTERPOLATION.includes(kind)) ?? [];
  return `${isFloat(scalar)} ${scalar.format.width} ${marks.sort()}`;
}

function whyNotComponent(type: Type, component: number): string | null {
  const inner = innermost(type);
  if (!isScalarOrVector(inner)) return `${quoted(inner)} cannot have a component`;
  if (inner.format.width === 64 && component % 2 !== 0) return `${quoted(inner)} must start at an even component`;
  return component + componentsIn(inner) > COMPONENTS
    ? `${quoted(inner)} does not fit from component ${component} on`
    : null;
}

export class Locations {
  hasOutputs = false;
  /** By storage class, index and location. */
  private readonly taken = new Map<string, { mask: number; readonly signature: string }>();
  private readonly unplaced: { readonly variable: Variable; readonly type: Type }[] = [];
  /** For arrays whose uses give their length: what claims the locations that they have grown into. */
  private readonly growing: (() => void)[] = [];

  constructor(private readonly context: Context) {
    context.atLink(() => this.placeRest());
  }

  /** `type` is that of one vertex. `members` are those of a block. */
  add(variable: Variable, type: Type, qualifiers: Qualifiers, members: readonly MemberDeclaration[], span: Span): void {
    const location = qualifiers.layoutItem('location')?.value;
    this.hasOutputs ||= variable.storage === StorageClass.Output;
    if (members.some((member) => member.qualifiers.layoutItem('location', 'component'))) {
      this.placeMembers(variable, type, location, members, span);
      return;
    }
    const slots = inOneView(type, variable);
    const stray = qualifiers.layoutItem('component', 'index');
    if (location !== undefined) this.place(variable, slots, variable.storage, location, qualifiers, span);
    else if (stray) this.context.error(stray, `'${stray.text}' needs 'location'`);
    else if (!NEED_NO_LOCATION.some((kind) => isAll(variable, kind))) this.placeLater(variable, slots, span);
  }

  /** A tile image is read from where the outputs at its locations are written, so their types must agree. */
  addTileImage(variable: Variable, location: number, span: Span): void {
    const signature = signatureOf(innermost(variable.type).element, { decorations: null });
    for (let i = 0; i < Math.min(variable.type.length, LOCATIONS); i++) {
      this.claim(`${variable.storage} 0 ${location + i}`, 1, signature, span);
      this.claim(`${StorageClass.Output} 0 ${location + i}`, 0, signature, span);
    }
  }

  private placeLater(variable: Variable, type: Type, span: Span): void {
    if (this.context.options.autoMap) this.unplaced.push({ variable, type });
    else
      this.context.error(
        span,
        `'${variable.name || innermost(type).name}' needs a location, as in 'layout(location = 0)'`,
      );
  }

  private placeMembers(
    { storage }: Variable,
    type: Type,
    first: number | undefined,
    declarations: readonly MemberDeclaration[],
    span: Span,
  ): void {
    if (type.kind === TypeKind.Array)
      this.context.error(span, 'the members of an array of blocks cannot have locations');
    let next = first;
    for (const [i, member] of innermost(type).members.entries()) {
      const { qualifiers, name } = declarations[i];
      const location = qualifiers.layoutItem('location')?.value ?? (first === undefined ? undefined : next);
      if (location === undefined) {
        this.context.error(
          span,
          `'${name.text}' needs a location, since its block has none and another member has one`,
        );
        return;
      }
      const slots = inOneView(member.type, member);
      this.place(member, slots, storage, location, qualifiers, qualifiers.layoutItem('location') ?? name);
      next = location + locationsIn(slots);
    }
  }

  private place(
    owner: Variable | Member,
    type: Type,
    storage: StorageClass,
    location: number,
    qualifiers: Qualifiers,
    span: Span,
  ): void {
    const component = qualifiers.layoutItem('component');
    const reason = component && whyNotComponent(type, component.value);
    if (reason) this.context.error(component, reason);
    addDecoration(owner, Decoration.Location, location);
    const inner = innermost(type);
    const isPartial = isScalarOrVector(inner) && componentsIn(inner) < COMPONENTS;
    const mask = isPartial ? ((1 << componentsIn(inner)) - 1) << (component?.value ?? 0) : 0xf;
    const space = `${storage} ${qualifiers.layoutItem('index')?.value ?? 0}`;
    const claimAll = (first: number, count: number): void => {
      for (let i = first; i < count && location + i < LOCATIONS; i++) {
        // A vector of three 64-bit numbers leaves half of its second location free.
        const isHalf = isScalarOrVector(inner) && componentsIn(inner) === 6 && i % 2 === 1;
        if (!this.claim(`${space} ${location + i}`, isHalf ? 0x3 : mask, signatureOf(type, owner), span)) return;
      }
    };
    const count = locationsIn(type);
    claimAll(0, count);
    if (type.traits & Trait.Unsized) this.growing.push(() => claimAll(count, locationsIn(finalType(owner, type))));
  }

  private claim(key: string, mask: number, signature: string, span: Span): boolean {
    const slot = this.taken.get(key) ?? { mask: 0, signature };
    const location = key.slice(key.lastIndexOf(' ') + 1);
    const fits = !(slot.mask & mask) && slot.signature === signature;
    if (slot.mask & mask) this.context.error(span, `the location ${location} is already in use`);
    else if (!fits)
      this.context.error(
        span,
        `all that share the location ${location} must have one type of component and one interpolation`,
      );
    slot.mask |= mask;
    this.taken.set(key, slot);
    return fits;
  }

  /** Gives each variable without a location the next run of free ones. */
  private placeRest(): void {
    const next = new Map<StorageClass, number>();
    for (const claimRest of this.growing) claimRest();
    for (const { variable, type } of this.unplaced) {
      const count = locationsIn(finalType(variable, type));
      const { storage } = variable;
      let location = next.get(storage) ?? 0;
      for (let i = location; i < Math.min(location + count, LOCATIONS); i++)
        if (this.taken.get(`${storage} 0 ${i}`)?.mask) location = i + 1;
      addDecoration(variable, Decoration.Location, location);
      next.set(storage, location + count);
    }
  }
}
