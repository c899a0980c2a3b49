// Vendors' extensions that tell a shader where it runs, or place its data.

import { BuiltIn, Decoration, ExecutionMode } from '../../../spirv/generated/enums.js';
import { U32, vectorOf } from '../../semantics/types.js';
import { input } from '../builtins/define.js';
import type { Context } from '../check/context.js';
import type { LayoutRule } from '../check/layouts.js';
import { modeLayout } from '../check/modes.js';
import { Site } from '../check/qualifiers.js';
import type { Family, NameTable } from '../check/records.js';
import { Stages } from '../check/stages.js';

const MULTIPROCESSORS = ['GL_NV_shader_sm_builtins'];
const CORES = ['GL_ARM_shader_core_builtins'];
const TILES = ['GL_QCOM_tile_shading'];
const BANKS = ['GL_NV_push_constant_bank'];
const TILED = Stages.Fragment | Stages.Compute;
const RATES = ['shading_rate_xqcom', 'shading_rate_yqcom', 'shading_rate_zqcom'];

function names(): NameTable {
  // biome-ignore format: a table
  const rows: [string, number, BuiltIn, string[]][] = [
    ['gl_WarpsPerSMNV', 1, BuiltIn.WarpsPerSMNV, MULTIPROCESSORS],
    ['gl_SMCountNV', 1, BuiltIn.SMCountNV, MULTIPROCESSORS],
    ['gl_WarpIDNV', 1, BuiltIn.WarpIDNV, MULTIPROCESSORS],
    ['gl_SMIDNV', 1, BuiltIn.SMIDNV, MULTIPROCESSORS],
    ['gl_CoreIDARM', 1, BuiltIn.CoreIDARM, CORES],
    ['gl_CoreCountARM', 1, BuiltIn.CoreCountARM, CORES],
    ['gl_CoreMaxIDARM', 1, BuiltIn.CoreMaxIDARM, CORES],
    ['gl_WarpIDARM', 1, BuiltIn.WarpIDARM, CORES],
    ['gl_WarpMaxIDARM', 1, BuiltIn.WarpMaxIDARM, CORES],
    ['gl_TileOffsetQCOM', 2, BuiltIn.TileOffsetQCOM, TILES],
    ['gl_TileDimensionQCOM', 3, BuiltIn.TileDimensionQCOM, TILES],
    ['gl_TileApronSizeQCOM', 2, BuiltIn.TileApronSizeQCOM, TILES],
  ];
  return Object.fromEntries(
    rows.map(([name, length, builtIn, gate]) => [
      name,
      input(name, vectorOf(U32, length), builtIn, { gate, stages: gate === TILES ? TILED : Stages.All }),
    ]),
  );
}

/** The device chooses the size of a workgroup from these rates. */
function setTileRate(context: Context): void {
  const { modes } = context;
  context.workgroup.isDeclared = true;
  context.atLink(() =>
    modes.add(ExecutionMode.TileShadingRateQCOM, ...RATES.map((name) => modes.chosen(name)?.value ?? 1)),
  );
}

function layouts(): Record<string, LayoutRule> {
  const rate: LayoutRule = {
    sites: Site.StageInput,
    stages: Stages.Compute,
    gate: TILES,
    least: 1,
    apply: setTileRate,
  };
  return {
    bank: { sites: Site.UniformBlock, gate: BANKS, least: 0, decoration: Decoration.BankNV },
    member_offset: { sites: Site.UniformBlock, gate: BANKS, least: 0, decoration: Decoration.MemberOffsetNV },
    tile_attachmentqcom: { sites: Site.Resource, stages: TILED, gate: TILES },
    non_coherent_attachment_readqcom: modeLayout(
      { sites: Site.StageInput, stages: Stages.Fragment, gate: TILES },
      ExecutionMode.NonCoherentTileAttachmentReadQCOM,
    ),
    ...Object.fromEntries(RATES.map((name, axis) => [name, modeLayout({ ...rate, isPowerOfTwo: axis < 2 }, null)])),
  };
}

export function hardware(): Family {
  return {
    title: 'Other',
    extensions: {
      [MULTIPROCESSORS[0]]: { summary: '`gl_SMIDNV`, `gl_WarpIDNV` and their counts' },
      [CORES[0]]: { summary: '`gl_CoreIDARM`, `gl_WarpIDARM` and their counts' },
      [TILES[0]]: { summary: 'tile attachments, and dispatches over the pixels of a tile' },
      [BANKS[0]]: { summary: 'several blocks of push constants, each in a `bank`' },
      GL_QCOM_multiple_wait_queues: { summary: 'the attribute of that name on a loop' },
    },
    names: { pattern: /^gl_(?:Warp|SM|Core|Tile)/, create: names },
    layouts,
  };
}
