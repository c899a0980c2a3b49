// Records for the host. Each is its length in words, its workgroup's three ids, and then its own words.
import { readString } from '../../spirv/literals.js';
import type { Location } from '../ir/builder.js';
import { AtomicKind, isWide, type Value } from '../ir/nodes.js';
import { splitWords } from '../math/bits.js';
import { Table } from '../memory-map.js';
import { numbersOf } from './data.js';
import type { Lowering, Rule } from './lowering.js';
import { formatOf } from './type-parts.js';
import { tableWord } from './workgroup.js';

function append({ b }: Lowering, own: readonly Value[]): void {
  const words = [b.i32(4 + own.length), ...b.group, ...own];
  const bytes = 4 * words.length;
  const [start, size] = [tableWord(b, Table.Log), tableWord(b, Table.Log + 4)];
  const counter = (guard: Value): Location => ({ ...b.at(start), guard });
  // The count stops growing once the log is full, so that it cannot wrap.
  const isOpen = b.ltU(b.atomic(AtomicKind.Load, counter(b.bool(true)), 4, b.i32(0)), size);
  const offset = b.add(b.atomic(AtomicKind.Add, counter(isOpen), 4, b.i32(bytes)), 4);
  const guard = b.and(isOpen, b.leU(b.add(offset, bytes), size));
  for (const [i, word] of words.entries()) b.store({ ...b.at(b.add(b.add(start, offset), 4 * i)), guard }, word);
}

/** Its words are the number of its site, the invocation, and the bits of each argument. */
export const debugPrintf: Rule = (l, { operands: [text, ...ids] }) => {
  const { b, plan } = l;
  const args = ids.map((id) => ({ format: formatOf(l.typeOf(id)), count: l.typeOf(id).count }));
  if (args.some(({ format }) => !format)) l.refuse('debugPrintfEXT of anything but scalars and vectors');
  const site = plan.printSites.push({ format: readString(l.unit.node(text).operands, 0), args }) - 1;
  const bits = ids.flatMap((id, i) => numbersOf(l, id).map((value) => l.floats.toBits(args[i].format, value)));
  append(l, [
    b.i32(site),
    b.invocation,
    ...bits.flatMap((value) => (isWide(value.repr) ? splitWords(b, value) : value)),
  ]);
};
