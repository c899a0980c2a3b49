// Where an undefined value matters: in a store to a buffer, an atomic, an address, a branch, or printed text.
import { Op } from '../../../../spirv/generated/enums.js';
import type { Id } from '../../../../spirv/module.js';
import type { Node } from '../../../../spirv/optimize/ir/node.js';
import { Kind } from '../../../../spirv/types.js';
import type { Value } from '../../../ir/nodes.js';
import { mapNumbers } from '../../../lower/data.js';
import { Space } from '../../../lower/pointer.js';
import type { NumberAccess } from '../../../lower/watcher.js';
import { nameElement } from '../access-event.js';
import { ElementName } from '../access-paths.js';
import type { Probes } from '../probes.js';
import { requireDefined } from './tracking.js';

/** A load's address matters only if something needs the `loaded` value. */
export function requireAddress(p: Probes, { pointer }: NumberAccess, loaded?: Value): void {
  const { extent, terms } = pointer;
  const parts = [...terms.map(([index]) => index), ...(extent.buffer && !extent.variable ? [extent.buffer] : [])];
  if (parts.length === 0) return;
  const name = extent.variable || extent.buffer ? new ElementName(p.l, pointer, false).root : undefined;
  const use = {
    spot: p.spot({ name, isWrite: !loaded }),
    subject: loaded,
    describe: (who: string) => `${name ? `'${name}'` : 'a value'} is indexed with an undefined value by ${who}`,
  };
  for (const part of parts) requireDefined(p, part, use);
}

export function requireStored(p: Probes, { pointer, guard }: NumberAccess, bits: Value): void {
  if (pointer.extent.space !== Space.Buffer) return;
  const name = nameElement(p.l, pointer);
  const element = name.reader(1);
  requireDefined(p, bits, {
    spot: p.spot({ name: name.root, isWrite: true }),
    condition: guard,
    args: name.indices,
    describe: (who, run) => `an undefined value is stored in '${element(run)}' by ${who}`,
  });
}

export function requireCondition(p: Probes, condition: Value): void {
  requireDefined(p, condition, { spot: p.spot(), describe: (who) => `an undefined value decides a branch of ${who}` });
}

function requireOperands(p: Probes, ids: readonly Id[], what: string): void {
  const { l } = p;
  const use = { spot: p.spot(), describe: (who: string) => `an undefined value is ${what} by ${who}` };
  for (const id of ids.filter((operand) => l.typeOf(operand).scalar.kind & (Kind.Number | Kind.Bool)))
    mapNumbers(l, l.typeOf(id), [id], ([value]) => {
      requireDefined(p, value, use);
      return value;
    });
}

/** For the instructions that change memory or print without a plain store. */
export function requireInputs(p: Probes, { opcode, ids, operands }: Node, name: string): void {
  const given = (first: number): Id[] => ids.slice(first).map((at) => operands[at]);
  if (name.startsWith('OpAtomic') || name.includes('Accumulate')) requireOperands(p, given(1), 'given to an atomic');
  else if (opcode === Op.ExtInst && p.l.unit.definitions.importedSet(operands[0])?.family === 'NonSemantic.DebugPrintf')
    requireOperands(p, given(2), 'printed');
}
