import { Op, Scope } from '../../../spirv/generated/enums.js';
import { uint } from '../../semantics/constants.js';
import { Operation } from '../../semantics/tree.js';
import { fn } from '../builtins/define.js';
import type { Family, Gate, Predeclared } from '../check/records.js';

const SUBGROUP = ['GL_ARB_shader_clock'];
const REALTIME = ['GL_EXT_shader_realtime_clock'];

const clock = (result: string, scope: Scope, gate: Gate): Predeclared =>
  fn(`${result} ()`, ({ type }) => new Operation(type, Op.ReadClockKHR, [uint(scope)]), gate);

export function clocks(): Family {
  return {
    title: 'Other',
    extensions: {
      [SUBGROUP[0]]: { summary: "a subgroup's clock" },
      [REALTIME[0]]: { summary: "the device's clock" },
    },
    names: {
      pattern: /^clock\w*(?:ARB|EXT)$/,
      create: () => ({
        clockARB: clock('u64', Scope.Subgroup, SUBGROUP),
        clock2x32ARB: clock('u32[2]', Scope.Subgroup, SUBGROUP),
        clockRealtimeEXT: clock('u64', Scope.Device, REALTIME),
        clockRealtime2x32EXT: clock('u32[2]', Scope.Device, REALTIME),
      }),
    },
  };
}
