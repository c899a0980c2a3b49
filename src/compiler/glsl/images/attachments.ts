// Reading what earlier fragments left at this pixel.

import { Dim, ImageOperands, Op } from '../../../spirv/generated/enums.js';
import { filled } from '../../semantics/constants.js';
import type { ImageShape } from '../../semantics/handles.js';
import { type Expression, Operation } from '../../semantics/tree.js';
import { I32, type Type, U32, vectorOf } from '../../semantics/types.js';
import { fn, onlyIn } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Family, Lowering, Predeclared } from '../check/records.js';
import { Stages } from '../check/stages.js';
import { bareImage, imageFunction, Optionals, readTexels, slot, withOptional } from './define.js';
import { TILE_IMAGE } from './types.js';

const FRAGMENT_MASK = ['GL_AMD_shader_fragment_mask'];

/** A subpass input is addressed from the current pixel. */
const here = (): Expression => filled(vectorOf(I32, 2), 0);
const texelOf = ({ channel }: ImageShape): Type => vectorOf(channel, 4);

const readTile = (opcode: Op): Lowering =>
  onlyIn(Stages.Fragment, ({ type, args }) => new Operation(type, opcode, args));

function subpassLoad(call: BuiltinCall): Expression {
  const optionals = new Optionals(call).add(ImageOperands.Sample, call.named('sample'));
  return readTexels(call, [Op.ImageRead], [call.args[0], here(), ...optionals.list()]);
}

function fragmentFetch(opcode: Op, takesFragment: boolean): Predeclared {
  return imageFunction(
    (shape, isCombined) =>
      shape.isMultisampled && (isCombined || shape.dim === Dim.SubpassData)
        ? [
            [
              takesFragment ? texelOf(shape) : U32,
              isCombined && slot('coordinate', vectorOf(I32, shape.isArrayed ? 3 : 2)),
              takesFragment && slot('fragment', U32),
            ],
          ]
        : [],
    (call) =>
      readTexels(
        call,
        [opcode],
        [bareImage(call.args[0]), call.named('coordinate') ?? here(), ...(takesFragment ? call.args.slice(-1) : [])],
      ),
    FRAGMENT_MASK,
  );
}

export function attachments(): Family {
  return {
    title: 'Images',
    extensions: { [FRAGMENT_MASK[0]]: { summary: 'the fragment masks of compressed multisample images' } },
    names: {
      pattern: /^(?:subpassLoad|(?:color|depth|stencil)AttachmentReadEXT|fragment(?:Mask)?FetchAMD)$/,
      create: () => ({
        subpassLoad: imageFunction(
          (shape) =>
            shape.dim === Dim.SubpassData ? [[texelOf(shape), shape.isMultisampled && slot('sample', I32)]] : [],
          onlyIn(Stages.Fragment, subpassLoad),
        ),
        colorAttachmentReadEXT: imageFunction(
          (shape) => (shape.dim === Dim.TileImageDataEXT ? withOptional([texelOf(shape)], slot('sample', I32)) : []),
          readTile(Op.ColorAttachmentReadEXT),
          TILE_IMAGE,
        ),
        depthAttachmentReadEXT: fn('f32 (); f32 (i32)', readTile(Op.DepthAttachmentReadEXT), TILE_IMAGE),
        stencilAttachmentReadEXT: fn('u32 (); u32 (i32)', readTile(Op.StencilAttachmentReadEXT), TILE_IMAGE),
        fragmentMaskFetchAMD: fragmentFetch(Op.FragmentMaskFetchAMD, false),
        fragmentFetchAMD: fragmentFetch(Op.FragmentFetchAMD, true),
      }),
    },
  };
}
