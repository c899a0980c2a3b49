import type { Scalar } from '../../base/numeric/formats.js';
import { Decoration, Op } from '../../spirv/generated/enums.js';
import { scalarWords } from '../../spirv/literals.js';
import type { Id } from '../../spirv/module.js';
import { type Constant, Kind, type Known, type Spec } from '../semantics/tree.js';
import { BOOL, repeatsOnePart, type Type, TypeKind, U32 } from '../semantics/types.js';
import type { Emitter } from './emitter.js';

/** Declares each constant once, when it is first needed. */
export class Constants {
  /** By type id, and then by bit pattern. */
  private readonly scalars = new Map<number, Map<Scalar, Id>>();
  private readonly composites = new Map<string, Id>();
  /** Spares a second walk through a large table. */
  private readonly seen = new Map<Constant, Id>();
  /** The scalars that are below zero. */
  readonly negatives = new Set<Id>();

  constructor(private readonly emitter: Emitter) {}

  id(known: Known): Id {
    if (known.kind === Kind.Spec) return known.id || this.spec(known);
    if (known.type.kind === TypeKind.Scalar) return this.scalar(known.type, known.bits);
    let id = this.seen.get(known);
    if (!id) {
      id = this.composite(known);
      this.seen.set(known, id);
    }
    return id;
  }

  uint(value: number): Id {
    return this.scalar(U32, value);
  }

  /** Whether a composite of these parts is written as one repeated part. */
  replicates(type: Type, parts: readonly Id[]): boolean {
    // Nothing else can fill a vector whose length is yet to be specialised.
    if (type.kind !== TypeKind.CooperativeMatrix && repeatsOnePart(type) && parts.length === 1) return true;
    return this.emitter.features.replicatedComposites && parts.every((part) => part === parts[0]);
  }

  private scalar(type: Type, bits: Scalar): Id {
    let ids = this.scalars.get(type.id);
    if (!ids) {
      ids = new Map();
      this.scalars.set(type.id, ids);
    }
    let id = ids.get(bits);
    if (!id) {
      id =
        type === BOOL
          ? this.declare(bits ? Op.ConstantTrue : Op.ConstantFalse, type, [])
          : this.declare(Op.Constant, type, scalarWords(bits));
      ids.set(bits, id);
      if (bits < 0) this.negatives.add(id);
    }
    return id;
  }

  private composite({ type, parts }: Constant): Id {
    const ids = parts?.map((part) => this.id(part)) ?? [];
    const key = `${type.id} ${ids}`;
    let id = this.composites.get(key);
    if (id) return id;
    if (!parts) id = this.declare(Op.ConstantNull, type, []);
    else if (this.replicates(type, ids)) id = this.declare(Op.ConstantCompositeReplicateEXT, type, [ids[0]]);
    else id = this.declare(Op.ConstantComposite, type, ids);
    this.composites.set(key, id);
    return id;
  }

  /** Without recursion, since each constant in a long list may be defined by the one before. */
  private spec(root: Spec): Id {
    const stack = [root];
    while (stack.length > 0) {
      const spec = stack[stack.length - 1];
      const height = stack.length;
      for (const operand of spec.operands) if (operand.kind === Kind.Spec && !operand.id) stack.push(operand);
      if (stack.length > height) continue;
      stack.pop();
      if (spec.id) continue;
      spec.id = spec.opcode === Op.SpecConstant ? this.specConstant(spec) : this.specOperation(spec);
      this.emitter.name(spec.id, spec.name);
    }
    return root.id;
  }

  private specConstant({ type, value, specId }: Spec): Id {
    const id =
      type === BOOL
        ? this.declare(value.bits ? Op.SpecConstantTrue : Op.SpecConstantFalse, type, [])
        : this.declare(Op.SpecConstant, type, scalarWords(value.bits));
    this.emitter.decorate(id, Decoration.SpecId, specId);
    return id;
  }

  private specOperation({ type, opcode, operands }: Spec): Id {
    const words = operands.map((operand) => {
      if (operand.kind === Kind.TypeName) return this.emitter.types.id(operand.named);
      return operand.kind === Kind.Word ? operand.value : this.id(operand);
    });
    if (opcode !== Op.CompositeConstruct) return this.declare(Op.SpecConstantOp, type, [opcode, ...words]);
    if (this.replicates(type, words)) return this.declare(Op.SpecConstantCompositeReplicateEXT, type, [words[0]]);
    return this.declare(Op.SpecConstantComposite, type, words);
  }

  private declare(opcode: Op, type: Type, operands: number[]): Id {
    const { emitter } = this;
    emitter.computesWith |= type.traits;
    return emitter.global(opcode, emitter.types.id(type), operands);
  }
}
