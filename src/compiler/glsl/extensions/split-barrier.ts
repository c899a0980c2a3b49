import { MemorySemantics, Op, Scope } from '../../../spirv/generated/enums.js';
import { uint } from '../../semantics/constants.js';
import { Operation } from '../../semantics/tree.js';
import { VOID } from '../../semantics/types.js';
import { fn, onlyIn, overloaded } from '../builtins/define.js';
import { controlBarrier, MEMORY_MODEL, Ordering } from '../builtins/memory-model.js';
import type { Family, Predeclared } from '../check/records.js';
import { Stages } from '../check/stages.js';

const GATE = ['GL_EXT_split_barrier'];

function half(opcode: Op, order: MemorySemantics, ordering: Ordering): Predeclared {
  const needs = { extensions: ['SPV_EXT_split_barrier'] };
  const plain = [Scope.Workgroup, Scope.Workgroup, order | MemorySemantics.WorkgroupMemory].map(uint);
  return overloaded(
    fn(
      'void ()',
      onlyIn(Stages.Compute, () => new Operation(VOID, opcode, plain).needing(needs)),
      GATE,
    ),
    fn(
      'void (literal i32, literal i32, literal i32, literal i32)',
      (call) => {
        call.require(MEMORY_MODEL);
        return controlBarrier(call, opcode, ordering).needing(needs);
      },
      GATE,
    ),
  );
}

export function splitBarriers(): Family {
  return {
    title: 'Memory',
    extensions: { [GATE[0]]: { summary: 'a barrier in two halves, with work between them' } },
    names: {
      pattern: /^controlBarrier(?:Arrive|Wait)$/,
      create: () => ({
        controlBarrierArrive: half(Op.ControlBarrierArriveEXT, MemorySemantics.Release, Ordering.Arrive),
        controlBarrierWait: half(Op.ControlBarrierWaitEXT, MemorySemantics.Acquire, Ordering.Wait),
      }),
    },
  };
}
