// How a kernel is called, as `int kernel(void *context)`. Nothing else depends on the system's calling convention.
import { type Assembler, Gpr, type Label, Operands } from './assembler.js';
import { Context } from './context.js';
import { Condition, X } from './forms.js';

export interface Convention {
  readonly firstArgument: Gpr;
  readonly preserved: readonly Gpr[];
}

/** Of Linux and macOS, where the caller keeps every vector register. */
export const SYSTEM_V: Convention = {
  firstArgument: Gpr.Rdi,
  preserved: [Gpr.Rbx, Gpr.Rbp, Gpr.R12, Gpr.R13, Gpr.R14, Gpr.R15],
};

export const CONTEXT = Gpr.Rbp;
export const MEMORY = Gpr.R15;

export function enter(out: Assembler, { firstArgument, preserved }: Convention, start: Label): void {
  const operands = (fields: Partial<Operands>): Operands => Object.assign(new Operands().reset(8), fields);
  for (const register of preserved) out.push(register);
  out.emit(X.mov, operands({ reg: CONTEXT, rm: firstArgument }));
  out.emit(X.mov, operands({ reg: MEMORY, base: CONTEXT, displacement: Context.Memory }));
  out.emit(X.mov, operands({ reg: Gpr.Rax, base: CONTEXT, displacement: Context.Resume }));
  out.emit(X.test, operands({ reg: Gpr.Rax, rm: Gpr.Rax }));
  out.jump(start, Condition.Equal);
  out.jumpToRax();
}

/** The status is in `eax`. */
export function leave(out: Assembler, { preserved }: Convention): void {
  for (const register of preserved.toReversed()) out.pop(register);
  out.return();
}
