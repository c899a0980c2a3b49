// Random kernels that copy between two blocks with the same members and different layouts, whole and in parts.
import { Random } from '../support/random-expressions.js';

const WORDS = 8192;

export function randomBlocks(seed) {
  const random = new Random(seed);
  const structs = [];
  const size = () => 2 + random.below(3);
  const membersOf = (depth) => Array.from({ length: 1 + random.below(3) }, () => typeAt(depth));
  const declare = (members) => members.map(({ name, suffix = '' }, i) => `${name} m${i}${suffix};`).join(' ');

  /** `parts` pairs each way into the type with what it leads to. `k` is 1, but the compiler cannot know that. */
  function typeAt(depth) {
    const scalar = { name: 'float', parts: [] };
    const indexed = (part) => ['[0]', '[1]', '[k]'].map((step) => [step, part]);
    const vector = (count) => ({ name: `vec${count}`, parts: indexed(scalar) });
    const choice = random.below(depth > 0 ? 6 : 3);
    if (choice === 0) return scalar;
    if (choice === 1) return vector(size());
    if (choice === 2) {
      const rows = size();
      return { name: `mat${size()}x${rows}`, parts: indexed(vector(rows)) };
    }
    if (choice === 3) {
      const members = membersOf(depth - 1);
      structs.push(`struct S${structs.length} { ${declare(members)} };`);
      return { name: `S${structs.length - 1}`, parts: members.map((member, i) => [`.m${i}`, member]) };
    }
    const element = typeAt(depth - 1);
    return {
      name: element.name,
      suffix: `[${random.pick([2, 3, 5])}]${element.suffix ?? ''}`,
      parts: indexed(element),
    };
  }

  function pathInto({ parts }) {
    if (parts.length === 0 || random.below(3) === 0) return '';
    const [step, part] = random.pick(parts);
    return step + pathInto(part);
  }

  const members = membersOf(2);
  const layout = () => `${random.pick(['std140', 'std430', 'scalar'])}, ${random.pick(['row_major', 'column_major'])}`;
  const copies = members.flatMap((member, i) => [0, 1].map(() => `m${i}${pathInto(member)}`));
  const source = `#version 460
#extension GL_EXT_scalar_block_layout : require
${structs.join('\n')}
layout(binding = 0, ${layout()}) ${random.pick(['uniform', 'buffer'])} From { ${declare(members)} } from;
layout(binding = 1, ${layout()}) buffer To { ${declare(members)} } to;
void main() {
  uint k = gl_NumWorkGroups.x;
  ${copies.map((path) => `to.${path} = from.${path};`).join('\n  ')}
}`;
  const job = () => ({
    groups: [1, 1, 1],
    threads: 1,
    bindings: { '0.0': Float32Array.from({ length: WORDS }, (_, i) => i + 1), 0.1: new Float32Array(WORDS) },
  });
  return { source, job };
}
