// One value, as each invocation of the subgroup or the workgroup gave it.
import type { TracedValue } from '../../../src/index.js';
import { element } from '../dom.js';
import { makePickable } from '../panels/picking.js';
import { idText, isScalar, textOf } from '../state/traced-values.js';
import type { Recording } from '../work/record.js';
import { cellText, colour, wrapping } from './values.js';

export type Scope = 'subgroup' | 'workgroup';

/** `follow` gets the global id of the invocation that the user chooses. */
export function acrossView(
  { trace, subgroupSize }: Recording,
  { name, type, across }: TracedValue,
  scope: Scope,
  follow: (globalId: number[]) => void,
): HTMLElement {
  if (!across)
    return element('p', 'hint', "The others' values are not kept for a large value, or this late in a loop or a run.");
  const { invocation, workgroup, workgroupSize: size } = trace;
  const own = invocation[0] + size[0] * (invocation[1] + size[1] * invocation[2]);
  const first = scope === 'subgroup' ? own - (own % subgroupSize) : 0;
  const values = across.slice(first, scope === 'subgroup' ? first + subgroupSize : undefined);
  const globalIdOf = (index: number): number[] =>
    [index % size[0], Math.floor(index / size[0]) % size[1], Math.floor(index / size[0] / size[1])].map(
      (id, axis) => workgroup[axis] * size[axis] + id,
    );
  const texts = values.map((value) =>
    value === undefined ? '–' : isScalar(value) ? cellText(type, value) : textOf({ type, value }),
  );
  const nodes = values.map((value, i) => {
    const id = idText(globalIdOf(first + i));
    const label = `Invocation ${id}: ${value === undefined ? 'did not come here' : textOf({ type, value })}`;
    const properties = { role: 'option', title: label, ariaLabel: label, ariaSelected: `${first + i === own}` };
    return element(
      'span',
      { className: value === undefined ? 'cell absent' : 'cell', ...properties },
      element('small', {}, id),
      texts[i],
    );
  });
  colour(
    nodes,
    values.map((value) => (value === undefined || isScalar(value) ? value : undefined)),
  );
  const grid = wrapping(nodes, Math.max(...texts.map(({ length }) => length)));
  makePickable(grid, nodes, own - first, (i) => follow(globalIdOf(first + i)));
  nodes[own - first].dataset.key = 'own';
  return element('div', 'block', Object.assign(grid, { role: 'listbox', ariaLabel: `${name} across the ${scope}` }));
}
