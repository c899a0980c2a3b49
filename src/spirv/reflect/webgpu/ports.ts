// A port is an input or an output of a stage that has one location. In WGSL it is a scalar or a vector, so a matrix, an
// array or a struct is several.
import { WHOLE } from '../../decorations.js';
import { Decoration, Op } from '../../generated/enums.js';
import type { Type } from '../../types.js';
import type { AnalysedModule, Global } from '../analysed-module.js';
import { refuse } from './resources.js';

/** Far past what any device offers. */
const MOST_LOCATIONS = 1024;

export interface Port {
  readonly name: string;
  /** The members and elements that lead to it from its variable. */
  readonly path: readonly number[];
  readonly type: Type;
  readonly location: number;
  /** The first parameter of each decoration on it or on what holds it, or 0 if that has none. */
  readonly decorations: ReadonlyMap<Decoration, number>;
}

/** In the order of the variable's parts. Built-ins are not ports. */
export function portsOf({ decorations, names, layouts }: AnalysedModule, global: Global): Port[] {
  const ports: Port[] = [];
  let next = 0;
  const inherit = (outer: Port['decorations'], id: number, member: number): Port['decorations'] => {
    next = decorations.value(id, Decoration.Location, member) ?? next;
    return new Map([
      ...outer,
      ...decorations.on(id, member).map(({ kind, parameters }) => [kind, parameters[0] ?? 0] as const),
    ]);
  };
  const visit = (name: string, path: number[], type: Type, applied: Port['decorations']): void => {
    if (applied.has(Decoration.BuiltIn)) return;
    if (ports.length === MOST_LOCATIONS || next >= MOST_LOCATIONS)
      refuse(`'${name}' has a location past any that WebGPU offers`);
    if (type.opcode === Op.TypeStruct)
      for (const [i, member] of type.members.entries())
        visit(names.of(type.id, i) || `${name}_${i}`, [...path, i], member, inherit(applied, type.id, i));
    else if (type.isArray || type.opcode === Op.TypeMatrix)
      for (let i = 0; i < Math.min(layouts.count(type) ?? 0, MOST_LOCATIONS + 1); i++)
        visit(`${name}_${i}`, [...path, i], type.element, applied);
    else ports.push({ name, path, type, location: next++, decorations: applied });
  };
  visit(names.of(global.id), [], global.type, inherit(new Map(), global.id, WHOLE));
  return ports;
}
