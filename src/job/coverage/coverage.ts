// The lines and branches that any number of dispatches have run, merged by file and line.
import { checkWords } from '../../base/checks.js';
import { printable } from '../../base/format.js';
import { decodeModule } from '../../spirv/binary.js';
import { requireValid } from '../../spirv/optimize/index.js';
import { loadUnit } from '../../spirv/optimize/ir/load.js';
import { reduceDebugInfo } from '../../spirv/optimize/passes/debug.js';
import { type CoverageMap, findPoints } from './points.js';

/** Each count is of dispatches, not of invocations. */
export interface FileCoverage {
  readonly fileName: string;
  readonly lines: Map<number, number>;
  readonly functions: Map<string, { line: number; count: number }>;
  /** By line: for each branch on it, a count for each way. The count is null if the branch was never reached. */
  readonly branches: Map<number, (number | null)[][]>;
}

export interface Coverage {
  /** Counts a module's lines as not run until a dispatch runs them. A kernel that is given this adds its own. */
  add(spirv: Uint32Array): void;
  /** By name. */
  files(): FileCoverage[];
  /** In the format of lcov's tracefiles. `pathOf` gives the path at which a reader finds a file's source. */
  toLcov(pathOf?: (fileName: string) => string): string;
}

export const noCoverage = (fileName: string): FileCoverage => ({
  fileName,
  lines: new Map(),
  functions: new Map(),
  branches: new Map(),
});

export function addLine({ lines }: FileCoverage, line: number, count: number): void {
  lines.set(line, (lines.get(line) ?? 0) + count);
}

/** Overloads are told apart by their lines. */
export function addFunction({ functions }: FileCoverage, name: string, line: number, count: number): void {
  const key = (functions.get(name)?.line ?? line) === line ? name : `${name}:${line}`;
  functions.set(key, { line, count: (functions.get(key)?.count ?? 0) + count });
}

export function addWay(
  { branches }: FileCoverage,
  line: number,
  branch: number,
  way: number,
  count: number | null,
): void {
  const all = branches.get(line) ?? [];
  branches.set(line, all);
  all[branch] ??= [];
  const before = all[branch][way] ?? null;
  all[branch][way] = count === null ? before : (before ?? 0) + count;
}

export function lcovOf({ lines, functions, branches }: FileCoverage, path: string): string[] {
  const byLine = <Value>(entries: Iterable<[number, Value]>): [number, Value][] =>
    [...entries].sort(([x], [y]) => x - y);
  const named = [...functions].map(([name, own]) => ({ ...own, name: printable(name) }));
  const ways = byLine(branches).flatMap(([line, all]) =>
    all.flatMap((counts, branch) =>
      counts.map((count, way) => ({ text: `${line},${branch},${way},${count ?? '-'}`, count })),
    ),
  );
  const totals = (key: string, counts: readonly (number | null)[]): string[] => [
    `${key}F:${counts.length}`,
    `${key}H:${counts.filter(Boolean).length}`,
  ];
  return [
    `SF:${printable(path)}`,
    ...named.map(({ line, name }) => `FN:${line},${name}`),
    ...named.map(({ count, name }) => `FNDA:${count},${name}`),
    ...totals(
      'FN',
      named.map(({ count }) => count),
    ),
    ...ways.map(({ text }) => `BRDA:${text}`),
    ...totals(
      'BR',
      ways.map(({ count }) => count),
    ),
    ...byLine(lines).map(([line, count]) => `DA:${line},${count}`),
    ...totals('L', [...lines.values()]),
    'end_of_record',
  ];
}

export class CoverageCounts implements Coverage {
  private readonly counts = new Map<CoverageMap, Uint32Array>();

  add(spirv: Uint32Array): void {
    checkWords(spirv);
    const module = decodeModule(spirv);
    requireValid(module, 'vulkan1.4', 'the module is invalid');
    this.note(findPoints(loadUnit(reduceDebugInfo(module))).map);
  }

  /** `reached` has a byte for each point of one dispatch. */
  note(map: CoverageMap, reached?: Uint8Array): void {
    const counts = this.counts.get(map) ?? new Uint32Array(map.pointCount);
    this.counts.set(map, counts);
    for (let i = 0; reached && i < counts.length; i++) counts[i] += reached[i];
  }

  files(): FileCoverage[] {
    const files = new Map<string, FileCoverage>();
    const fileOf = (fileName: string): FileCoverage => {
      if (!files.has(fileName)) files.set(fileName, noCoverage(fileName));
      return files.get(fileName) as FileCoverage;
    };
    for (const [map, counts] of this.counts) {
      // A line of many blocks, or a function of many copies, has run as often as the most frequent.
      const added = new Map<string, number>();
      const gainOf = (key: string, point: number): number => {
        const before = added.get(key) ?? 0;
        added.set(key, Math.max(before, counts[point]));
        return Math.max(counts[point] - before, 0);
      };
      for (const { fileName, line, point } of map.lines)
        addLine(fileOf(fileName), line, gainOf(`${line} ${fileName}`, point));
      for (const { fileName, line, name, point } of map.functions)
        addFunction(fileOf(fileName), name, line, gainOf(`${name} ${line} ${fileName}`, point));
      const seen = new Map<string, number>();
      for (const { fileName, line, point, ways } of map.branches) {
        const [file, key] = [fileOf(fileName), `${line} ${fileName}`];
        const nth = seen.get(key) ?? 0;
        seen.set(key, nth + 1);
        for (const [i, way] of ways.entries()) addWay(file, line, nth, i, counts[point] > 0 ? counts[way] : null);
      }
    }
    return [...files.values()].sort((x, y) => (x.fileName < y.fileName ? -1 : 1));
  }

  toLcov(pathOf = (fileName: string): string => fileName): string {
    return this.files()
      .flatMap((file) => lcovOf(file, pathOf(file.fileName)))
      .map((line) => `${line}\n`)
      .join('');
  }
}

/** Give it to kernels as the option `coverage`. */
export const createCoverage = (): Coverage => new CoverageCounts();
