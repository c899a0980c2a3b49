// Holds the imports in src/ to the first table of docs/architecture.md, and refuses cycles between folders.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

/** The table's name for the files that lie directly in src/. */
const TOP = '*.ts';

function complain(message) {
  console.error(message);
  process.exitCode = 1;
}

/** For each wing, the wings and the packages that its row names. */
function readTable() {
  const namesIn = (cell) => [...cell.matchAll(/`([^`]+)`/g)].map(([, name]) => name);
  const [table] = readFileSync('docs/architecture.md', 'utf8').match(/^\| Wing .*?\n\n/ms);
  const rows = table.trim().split('\n').slice(2);
  return new Map(
    rows.map((row) => {
      const [, [wing], , wings, packages] = row.split('|').map(namesIn);
      return [wing, { wings, packages }];
    }),
  );
}

/** Every import, of types too. `to` is a path in src/, or else the name of a package. */
function readImports() {
  const files = readdirSync('src', { recursive: true }).filter((name) => name.endsWith('.ts'));
  return files.flatMap((file) => {
    const from = file.replaceAll('\\', '/');
    const text = readFileSync(`src/${from}`, 'utf8');
    const found = text.matchAll(/(?:(^import \{[^}]*\} )?\bfrom |^import |\bimport\(|\brequire\()'([\w.@][^']*)'/gm);
    return [...found].map(([, values, specifier]) => {
      const isOurs = specifier.startsWith('.');
      const to = isOurs ? posix.join(posix.dirname(from), specifier).replace(/\.js$/, '.ts') : specifier;
      return { from, to, isOurs, hasValues: values !== undefined };
    });
  });
}

/** The shortest way to each node that `start` leads to, `start` itself only if a cycle does. */
function waysFrom(start, successorsOf) {
  const ways = new Map(successorsOf(start).map((next) => [next, [start, next]]));
  for (const [node, way] of ways) {
    for (const next of successorsOf(node)) if (!ways.has(next)) ways.set(next, [...way, next]);
  }
  return ways;
}

function checkWings(imports, table) {
  const wingOf = (path) => (path.includes('/') ? path.split('/')[0] : TOP);
  const mayImport = (wing, other) => wing === other || waysFrom(wing, (w) => table.get(w)?.wings ?? []).has(other);
  for (const { from, to, isOurs, hasValues } of imports) {
    const wing = wingOf(from);
    const target = isOurs ? wingOf(to) : to.replace(/:.*/, ':');
    if (!(isOurs ? mayImport(wing, target) : table.get(wing)?.packages.includes(target)))
      complain(`src/${from}: docs/architecture.md does not let ${wing} import ${target}`);
    if (to === 'index.ts' && hasValues)
      complain(`src/${from}: a value from src/index.ts loads the whole library; import it from its own file`);
  }
}

/**
 * An import joins two entries of the deepest folder that holds both of its ends. Each entry is a file, or a folder with
 * all that is in it. Files may form a cycle among themselves, as mutually recursive rules do, but a folder is in none.
 */
function checkCycles(imports) {
  const edges = new Map();
  for (const { from, to } of imports.filter(({ isOurs }) => isOurs)) {
    const ends = [from, to].map((path) => path.split(/(?<=\/)/));
    const depth = ends[0].findIndex((part, i) => part !== ends[1][i]);
    const [source, target] = ends.map((parts) => parts.slice(0, depth + 1).join(''));
    edges.set(source, (edges.get(source) ?? new Map()).set(target, `src/${from} imports src/${to}`));
  }
  const reported = new Set();
  for (const folder of [...edges.keys()].filter((entry) => entry.endsWith('/'))) {
    const cycle = waysFrom(folder, (entry) => [...(edges.get(entry)?.keys() ?? [])]).get(folder);
    if (!cycle || reported.has(folder)) continue;
    for (const entry of cycle) reported.add(entry);
    const steps = cycle.slice(1).map((entry, i) => `\n  ${edges.get(cycle[i]).get(entry)}`);
    complain(`src/${folder} is in a cycle of imports:${steps.join('')}`);
  }
}

const imports = readImports();
checkWings(imports, readTable());
checkCycles(imports);
