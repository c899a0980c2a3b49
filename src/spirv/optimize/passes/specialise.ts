import type { Scalar } from '../../../base/numeric/formats.js';
import { chosenValues, literalValue, type SpecValues } from '../../constants.js';
import { Decorations } from '../../decorations.js';
import { Decoration, Op } from '../../generated/enums.js';
import { pushString } from '../../literals.js';
import type { Id } from '../../module.js';
import { Names } from '../../names.js';
import { encodeWgslNotes, holdsWgslNotes, readWgslNotes, type WgslNotes } from '../../wgsl-notes.js';
import type { Node } from '../ir/node.js';
import { isFixed, Pool } from '../ir/pool.js';
import type { Unit } from '../ir/unit.js';
import { checkOverrides } from '../overrides/index.js';
import { simplifyAlgebra } from '../rules/algebra.js';
import { simplifyComposites } from '../rules/composites.js';
import { foldConstants } from '../rules/constants.js';
import type { Rule } from '../rules/rule.js';

/** The constant that a specialisation constant has become, or 0. */
function frozen(unit: Unit, node: Node, chosen: Scalar | undefined, rules: readonly Rule[]): Id {
  const { opcode, type, ids, operands } = node;
  if (chosen !== undefined) return unit.pool.scalar(unit.types.get(type), chosen);
  if (opcode !== Op.SpecConstantOp || !ids.every((at) => isFixed(unit.node(operands[at])))) return 0;
  const operation = unit.value(operands[0], type, operands.slice(1));
  return rules.reduce((same, rule) => same || rule(operation), 0);
}

function replaceNotes(unit: Unit, notes: WgslNotes): void {
  const at = unit.preamble.findIndex(holdsWgslNotes);
  const pieces = encodeWgslNotes(notes).map((text) => unit.effect(Op.SourceExtension, pushString([], text)));
  unit.preamble = unit.preamble.filter((node) => !holdsWgslNotes(node)).toSpliced(at, 0, ...pieces);
}

/**
 * Freezes the given specialisation constants, with `freezesAll` the others at their defaults, and those that follow
 * from them alone. Types must then be read again. Throws the pipeline-creation errors of a module from WGSL.
 */
export function specialise(unit: Unit, spec: SpecValues, freezesAll = false): void {
  const { module, globals } = unit;
  const chosen = chosenValues(spec, unit.types, new Decorations(module), new Names(module), readWgslNotes(module));
  const notes = checkOverrides(
    module,
    spec,
    unit.outline.entryPoints.map(({ name }) => name),
  );
  if (notes) replaceNotes(unit, notes);
  const walk = { unit, isAvailable: () => true, mayBranch: () => true };
  const rules = [foldConstants, simplifyComposites, simplifyAlgebra].map((make) => make(walk));
  // The constants that folding makes must come before their first use, so the list is built again.
  unit.globals = [];
  unit.pool = new Pool(unit);
  for (const node of globals) {
    const { format } = unit.types.get(node.type);
    const takesDefault = freezesAll && format && node.opcode >= Op.SpecConstantTrue && node.opcode <= Op.SpecConstant;
    const value = chosen.get(node.result) ?? (takesDefault ? literalValue(node, format) : undefined);
    const constant = unit.find(frozen(unit, node, value, rules));
    const hasFixedParts = (): boolean => node.operands.every((part) => isFixed(unit.node(part)));
    if (constant && isFixed(constant)) {
      unit.rewrite(node, constant.opcode, constant.operands.slice());
      const specId = node.decoration(Decoration.SpecId);
      node.notes = node.notes.filter((note) => note !== specId);
    } else if (node.opcode === Op.SpecConstantComposite && hasFixedParts()) node.opcode = Op.ConstantComposite;
    else if (node.opcode === Op.SpecConstantCompositeReplicateEXT && hasFixedParts())
      node.opcode = Op.ConstantCompositeReplicateEXT;
    unit.pool.add(node);
  }
}
