import { expect, test } from 'vitest';
import { Meaning } from '../../src/compiler/glsl/check/records.ts';
import { isComputed, overloadsFor, parseSignatures } from '../../src/compiler/glsl/check/signatures.ts';
import { typeName } from '../../src/compiler/glsl/check/type-names.ts';
import { sharedRegistry } from '../../src/compiler/glsl/families.ts';
import { F32, VOID, vectorOf } from '../../src/compiler/semantics/types.ts';
import { build, shader } from '../support/shaders.js';

const { names, extensions: allExtensions } = sharedRegistry();
const extensions = [...allExtensions.keys()].map((name) => name.slice('GL_'.length)).join(' ');

/** A call of an overload, on variables wherever it allows them. */
function callOf(name, { result, parameters }) {
  const declarations = parameters.map(({ passing, type }, i) => (passing === 'mem' ? '' : `${typeName(type)} a${i};`));
  const args = parameters.map(({ passing, type }, i) => {
    if (passing === 'mem') return `memory_${typeName(type)}`;
    // 2 is a power of two, a small index, and the workgroup scope. Semantics come later, and 0 is relaxed.
    const isSemantics =
      /^atomic|Barrier($|Arrive|Wait)/.test(name) &&
      i > parameters.findIndex((each) => each.passing === passing) + name.startsWith('controlBarrier');
    return passing === 'in' || passing === 'out' ? `a${i}` : `${typeName(type)}(${isSemantics ? 0 : 2})`;
  });
  return `{ ${declarations.join(' ')} ${result === VOID ? '' : `${typeName(result)} r = `}${name}(${args.join(', ')}); }`;
}

const OF_OTHER_STAGES =
  /^([A-Z]|dFd|fwidth|interpolateAt|helper|reorder|executeCallable|reportInt|ignoreInt|terminateRay|writePacked)|AttachmentRead|Interlock/;

const functions = [...names]
  .filter(([name, { meaning }]) => meaning === Meaning.Function && !OF_OTHER_STAGES.test(name))
  .map(([name, { builtins }]) => {
    const signatures = builtins.flatMap((builtin) => (isComputed(builtin) ? [] : parseSignatures(builtin.signatures)));
    const shapes = [[], new Array(4).fill(vectorOf(F32, 3))];
    const overloads = signatures.flatMap((signature) =>
      shapes.flatMap((args) => overloadsFor(signature, args, () => true)),
    );
    return [
      name,
      overloads.filter(
        ({ parameters, isVariadic }) => !isVariadic && parameters.every(({ type }) => typeof type !== 'string'),
      ),
    ];
  });

test.each(functions.filter(([, overloads]) => overloads.length > 0))(
  'every overload of %s compiles',
  (name, overloads) => {
    const memory = overloads.flatMap(({ parameters }) =>
      parameters.filter(({ passing }) => passing === 'mem').map(({ type }) => typeName(type)),
    );
    const members = [...new Set(memory)].map((type) => `${type} memory_${type};`);
    const globals = `#pragma use_vulkan_memory_model\nlayout(binding = 1) buffer Memory { uint first; ${members.join(' ')} };`;
    const calls = overloads
      .map((overload) => callOf(name, overload))
      .filter((call) => !/memoryBarrier\(.+\);/.test(call));
    expect(build(shader(calls.join('\n'), { globals, extensions })).all('EntryPoint')).toHaveLength(1);
  },
);
