// Float controls, for which a device has one property for each width.
import { Decoration, ExecutionMode, FPFastMathMode, OperandKind } from '../../generated/enums.js';
import { instructionEntry, isId } from '../../grammar.js';
import { enumerantName } from '../../grammar-names.js';
import { Operands } from '../../operands.js';
import type { EntryPoint } from '../../outline.js';
import { Holds, Kind, type Type } from '../../types.js';
import type { AnalysedModule } from '../analysed-module.js';
import { need } from '../need-rows.js';
import type { Need } from '../reflection.js';

const WIDTHS = [16, 32, 64];

/** A device may not be able to give each width its own mode out of a pair. */
const PAIRS: Readonly<Record<string, readonly ExecutionMode[]>> = {
  denormBehaviorIndependence: [ExecutionMode.DenormPreserve, ExecutionMode.DenormFlushToZero],
  roundingModeIndependence: [ExecutionMode.RoundingModeRTE, ExecutionMode.RoundingModeRTZ],
};
const IGNORES_SPECIAL_VALUES = FPFastMathMode.NSZ | FPFastMathMode.NotInf | FPFastMathMode.NotNaN;

const property = (member: string, value = 'VK_TRUE'): string =>
  `Vulkan12Properties.${member}=${value}@1.2,VK_KHR_shader_float_controls`;

function controlNeeds({ outline }: AnalysedModule): Need[] {
  return outline.modes.flatMap(({ operands: [, mode, width] }) => {
    if (mode < ExecutionMode.DenormPreserve || mode > ExecutionMode.RoundingModeRTZ || !WIDTHS.includes(width))
      return [];
    const name = enumerantName(OperandKind.ExecutionMode, mode);
    return need(`${name} for ${width} bits`, property(`shader${name}Float${width}`));
  });
}

function independenceNeeds({ modes }: EntryPoint): Need[] {
  return Object.entries(PAIRS).flatMap(([member, pair]) => {
    const [half, single, double] = WIDTHS.map(
      (width) => modes.find(({ operands }) => pair.includes(operands[1]) && operands[2] === width)?.operands[1],
    );
    const differ = (...chosen: (number | undefined)[]): boolean => pair.every((mode) => chosen.includes(mode));
    const names = pair.map((mode) => enumerantName(OperandKind.ExecutionMode, mode)).join(' beside ');
    const way = (level: string): string => property(member, `VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_${level}`);
    if (differ(half, double)) return need(`${names} for 16 and 64 bits`, way('ALL'));
    return differ(half, single, double) ? need(names, way('32_BIT_ONLY'), way('ALL')) : [];
  });
}

/** Fast-math flags that leave signed zeros, infinities or NaNs their meaning. */
function fastMathNeeds({ outline, types, constants, decorations, definitions }: AnalysedModule): Need[] {
  const preserves = (flags: number): boolean =>
    !(flags & FPFastMathMode.Fast) && (flags & IGNORES_SPECIAL_VALUES) !== IGNORES_SPECIAL_VALUES;
  const preserved = new Set<Type>();
  for (const { operands } of outline.modes)
    if (operands[1] === ExecutionMode.FPFastMathDefault && preserves(constants.integer(operands[3]) ?? 0))
      preserved.add(types.get(operands[2]));
  const reader = new Operands(definitions);
  for (const { kind, target, parameters } of decorations.all) {
    const instruction = kind === Decoration.FPFastMathMode && preserves(parameters[0]) && definitions.get(target);
    if (!instruction || !instructionEntry(instruction.opcode)) continue;
    preserved.add(types.get(instruction.type));
    const { count, kinds, starts } = reader.read(instruction);
    for (let i = 0; i < count; i++) if (isId(kinds[i])) preserved.add(types.of(instruction.operands[starts[i]]));
  }
  return [...preserved]
    .filter(({ scalar, holds }) => scalar.kind === Kind.Float && !(holds & Holds.EncodedFloat))
    .map(({ width }) =>
      need(
        `fast-math flags that keep special values of ${width} bits`,
        property(`shaderSignedZeroInfNanPreserveFloat${width}`),
      ),
    );
}

export const floatNeeds = (analysed: AnalysedModule): Need[] => [
  ...controlNeeds(analysed),
  ...analysed.outline.entryPoints.flatMap(independenceNeeds),
  ...fastMathNeeds(analysed),
];
