/** The successors of each node. Node 0 is the entry. */
export type Graph = readonly (readonly number[])[];

const NONE = -1;

/** Dominators by the semi-NCA method, which stays fast where many branches meet. It uses no recursion. */
export class Dominators {
  /** The nodes that the entry reaches, each after all that lead to it, loops aside. */
  readonly reversePostorder: number[] = [];
  /** The immediate dominator of each node, or -1 for the entry and for a node that it does not reach. */
  readonly parent: number[];
  /** A node dominates those whose rank lies in its own rank and the `size - 1` after it. */
  private readonly rank: number[];
  private readonly size: number[];

  constructor(graph: Graph) {
    const filled = (value: number): number[] => new Array<number>(graph.length).fill(value);
    this.parent = filled(NONE);
    this.rank = filled(NONE);
    this.size = filled(1);
    const { preorder, number, treeParent } = this.search(graph);
    const dominator = immediateDominators(graph, preorder, number, treeParent);
    for (let i = preorder.length - 1; i > 0; i--) {
      this.parent[preorder[i]] = preorder[dominator[i]];
      this.size[preorder[dominator[i]]] += this.size[preorder[i]];
    }
    const nextFree = filled(1);
    this.rank[0] = 0;
    for (let i = 1; i < preorder.length; i++) {
      const node = preorder[i];
      this.rank[node] = nextFree[this.parent[node]];
      nextFree[this.parent[node]] += this.size[node];
      nextFree[node] = this.rank[node] + 1;
    }
  }

  reaches(node: number): boolean {
    return this.rank[node] !== NONE;
  }

  dominates(a: number, b: number): boolean {
    const { rank } = this;
    return rank[a] !== NONE && rank[a] <= rank[b] && rank[b] < rank[a] + this.size[a];
  }

  /** A depth-first walk. `number` gives a node's index in `preorder`, and `treeParent` is in those indices. */
  private search(graph: Graph): { preorder: number[]; number: number[]; treeParent: number[] } {
    const number = new Array<number>(graph.length).fill(NONE);
    const nextEdge = new Array<number>(graph.length).fill(0);
    const preorder = [0];
    const treeParent = [0];
    const stack = [0];
    number[0] = 0;
    while (stack.length > 0) {
      const node = stack[stack.length - 1];
      if (nextEdge[node] === graph[node].length) {
        this.reversePostorder.push(stack.pop() as number);
        continue;
      }
      const next = graph[node][nextEdge[node]++];
      if (number[next] !== NONE) continue;
      number[next] = preorder.push(next) - 1;
      treeParent.push(number[node]);
      stack.push(next);
    }
    this.reversePostorder.reverse();
    return { preorder, number, treeParent };
  }
}

/** Takes and gives nodes by their index in `preorder`. */
function immediateDominators(graph: Graph, preorder: number[], number: number[], treeParent: number[]): number[] {
  const predecessors: number[][] = preorder.map(() => []);
  for (let i = 0; i < preorder.length; i++) for (const next of graph[preorder[i]]) predecessors[number[next]].push(i);
  const semi = preorder.map((_, i) => i);
  const lowest = semi.slice();
  const ancestor = treeParent.slice();
  const path: number[] = [];
  for (let node = preorder.length - 1; node > 0; node--) {
    for (const from of predecessors[node]) {
      for (let at = from; at > node && ancestor[at] > node; at = ancestor[at]) path.push(at);
      while (path.length > 0) {
        const at = path.pop() as number;
        lowest[at] = Math.min(lowest[at], lowest[ancestor[at]]);
        ancestor[at] = ancestor[ancestor[at]];
      }
      semi[node] = Math.min(semi[node], from > node ? lowest[from] : from);
    }
    lowest[node] = semi[node];
  }
  const dominator = treeParent;
  for (let node = 1; node < preorder.length; node++) {
    while (dominator[node] > semi[node]) dominator[node] = dominator[dominator[node]];
  }
  return dominator;
}
