// The uniformity graph. An edge says that one thing is uniform only if another is.
import type { Note } from '../../../base/diagnostics.js';
import type { Span } from '../../../base/source.js';

export const enum Role {
  Plain,
  Condition,
  Assignment,
  /** May differ between invocations. Its label says why. */
  Source,
  /** What a function gets from its caller: control flow, a parameter, or what a parameter points to. */
  Input,
}

export class Node {
  /** The search that last came here, and the node from which it came. */
  visit = 0;
  from: Node | null = null;

  constructor(
    readonly edges: Node[],
    readonly role: Role = Role.Plain,
    readonly span: Span | null = null,
    readonly label: string = '',
    /** Of an input: its place in the list that a caller makes. */
    readonly slot: number = -1,
  ) {}
}

export const join = (a: Node, b: Node): Node => (a === b ? a : new Node([a, b]));

/**
 * The sources and inputs that a node depends on, nearest first. Nodes that already have this `visit` are passed over.
 */
export function leavesOf(start: Node, visit: number): Node[] {
  if (start.visit === visit) return [];
  start.visit = visit;
  start.from = null;
  const queue = [start];
  for (const node of queue) {
    for (const next of node.edges) {
      if (next.visit === visit) continue;
      next.visit = visit;
      next.from = node;
      queue.push(next);
    }
  }
  return queue.filter(({ role }) => role >= Role.Source);
}

/** What some result of a function depends on. Control flow, which is slot 0, always counts. */
export interface Dependence {
  readonly varies: boolean;
  readonly slots: readonly number[];
}

/**
 * Of a plain node. It keeps no record of the way, since a function is searched once for each pointer that it writes.
 */
export function dependenceOf(start: Node, visit: number): Dependence {
  const slots = [0];
  const queue = [start];
  start.visit = visit;
  for (let i = 0; i < queue.length; i++) {
    const { edges } = queue[i];
    for (let j = 0; j < edges.length; j++) {
      const next = edges[j];
      if (next.visit === visit) continue;
      next.visit = visit;
      if (next.role === Role.Source) return { varies: true, slots };
      if (next.role !== Role.Input) queue.push(next);
      else if (next.slot > 0) slots.push(next.slot);
    }
  }
  return { varies: false, slots };
}

const MOST_NOTES = 12;

/** The way that the last search took to a leaf, told from the leaf on. */
export function storyOf(leaf: Node): Note[] {
  const notes: Note[] = [];
  for (let node: Node | null = leaf; node; node = node.from) {
    const { role, span, label } = node;
    if (!span || role === Role.Input) continue;
    const message =
      role === Role.Source
        ? label
        : role === Role.Condition
          ? 'so control flow depends on it here'
          : `so '${label}' depends on it here`;
    notes.push({ message, span });
  }
  return abridged(notes);
}

export function abridged(notes: Note[]): Note[] {
  return notes.length <= MOST_NOTES
    ? notes
    : [...notes.slice(0, MOST_NOTES / 2), { message: 'and so on' }, ...notes.slice(1 - MOST_NOTES / 2)];
}
