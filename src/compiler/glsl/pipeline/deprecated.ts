// What the core profile kept until version 420, and the compatibility profile still has, as far as Vulkan can express
// it.

import type { Span } from '../../../base/source.js';
import { Decoration, StorageClass } from '../../../spirv/generated/enums.js';
import { POISON } from '../../semantics/constants.js';
import { addDecoration, Variable } from '../../semantics/program.js';
import { F32, type Type, vectorOf } from '../../semantics/types.js';
import { qualifier } from '../builtins/define.js';
import type { Context } from '../check/context.js';
import { Site, Storage } from '../check/qualifiers.js';
import { type Family, Meaning, type NameTable, type Predeclared } from '../check/records.js';
import { Stages } from '../check/stages.js';
import { type ForShader, forShader } from '../interface/builtin-variables.js';
import { Locations } from '../interface/locations.js';
import type { QualifierSyntax } from '../parse/syntax.js';
import { unsized } from './vertices.js';

const FIRST_WITHOUT = 420;

function requireDeprecated(context: Context, name: string, span: Span): boolean {
  const { isEs, version, isCompatibility } = context.dialect;
  const isThere = isCompatibility || (!isEs && version < FIRST_WITHOUT);
  if (!isThere) context.error(span, `this version has no '${name}': declare inputs with 'in' and outputs with 'out'`);
  return isThere;
}

const colour = (name: string, type: ForShader<Type>): Predeclared => ({
  meaning: Meaning.Value,
  gate: null,
  create(context, span) {
    if (!context.requireStage(Stages.Fragment, span, `'${name}'`) || !requireDeprecated(context, name, span))
      return POISON;
    const variable = new Variable(name, forShader(context, type), StorageClass.Output, 0);
    addDecoration(variable, Decoration.Location, 0);
    context.requireSingle('of gl_FragColor and gl_FragData', span);
    context.atLink(() => {
      if (context.stateOf(Locations).hasOutputs)
        context.error(span, `a shader with outputs of its own cannot use '${name}'`);
    });
    return variable.reference;
  },
});

/** A word for an input, or outside the fragment stage and with `isOutput` for an output. */
const ioQualifier = (stages: Stages, isOutput: boolean): QualifierSyntax => ({
  sites: Site.Io,
  stages,
  storage: Storage.In,
  hasSyntax: true,
  parse({ context }, qualifiers, keyword) {
    requireDeprecated(context, keyword.text, keyword);
    if (isOutput && context.stage.bit !== Stages.Fragment) qualifiers.storage = Storage.Out;
  },
});

const names = (): NameTable => ({
  attribute: qualifier(ioQualifier(Stages.Vertex, false)),
  varying: qualifier(ioQualifier(Stages.VertexProcessing | Stages.Fragment, true)),
  gl_FragColor: colour('gl_FragColor', vectorOf(F32, 4)),
  gl_FragData: colour('gl_FragData', unsized(vectorOf(F32, 4))),
});

export const deprecated = (): Family => ({
  title: 'Core language',
  extensions: {},
  names: { pattern: /^(?:attribute|varying|gl_Frag(?:Color|Data))$/, create: names },
});
