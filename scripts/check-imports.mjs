// Holds the imports in src/ to the first table of docs/architecture.md.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

const TOP = '*.ts';
const namesIn = (cell) => [...cell.matchAll(/`([^`]+)`/g)].map(([, name]) => name);

const [table] = readFileSync('docs/architecture.md', 'utf8').match(/^\| Folder in `src\/`.*?\n\n/ms);
const allowed = new Map();
for (const row of table.trim().split('\n').slice(2)) {
  const [, folders, , imports] = row.split('|');
  for (const folder of namesIn(folders))
    allowed.set(folder, { all: imports.includes('any folder'), names: [folder, 'base', ...namesIn(imports)] });
}

const folderOf = (path) => (path.includes('/') ? path.split('/')[0] : TOP);

for (const file of readdirSync('src', { recursive: true }).filter((name) => name.endsWith('.ts'))) {
  const path = file.replaceAll('\\', '/');
  const rule = allowed.get(folderOf(path)) ?? { names: [] };
  const text = readFileSync(`src/${path}`, 'utf8');
  for (const [, specifier] of text.matchAll(/^import \{[^}]*\} from '([./]+index\.js)'/gm)) {
    if (posix.join(posix.dirname(path), specifier) !== 'index.js') continue;
    console.error(`src/${path}: a value from src/index.ts loads the whole library; import it from its own file`);
    process.exitCode = 1;
  }
  for (const [, specifier] of text.matchAll(/(?:\bfrom |\bimport\(|\brequire\()'([\w.@][^']*)'/g)) {
    const isOurs = specifier.startsWith('.');
    const target = isOurs ? folderOf(posix.join(posix.dirname(path), specifier)) : specifier.replace(/:.*/, ':');
    if ((isOurs && rule.all) || rule.names.includes(target)) continue;
    console.error(`src/${path}: docs/architecture.md does not let ${folderOf(path)} import ${target}`);
    process.exitCode = 1;
  }
}
