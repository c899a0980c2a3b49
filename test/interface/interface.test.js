// What programs are written against. A pinned line may be added to; changing or removing one breaks them.
import { readFileSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { workspace } from '../support/command.js';

const { bin, exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const pinned = (name, lines) => expect(`${lines.join('\n')}\n`).toMatchFileSnapshot(`pinned/${name}.txt`);

/** By name, without comments and private members. */
function declarationsIn(path) {
  const text = readFileSync(path, 'utf8').replace(/^\s*(\/\*\*.*?\*\/|private [^\n]*)\n/gms, '');
  const all = new Map();
  for (const statement of text.split(/^(?=export |import |declare |type |interface )/m)) {
    const [, names, from] = /^export (?:type )?(\*|\{.*\}) from '(.*)\.js'/s.exec(statement) ?? [];
    const name = /^export (?:declare |default )*(?:class|const|function|interface|type) (\w+)/.exec(statement)?.[1];
    if (name) all.set(name, statement.trim());
    for (const [other, declaration] of from ? declarationsIn(posix.join(posix.dirname(path), `${from}.d.ts`)) : [])
      if (names === '*' || names.match(/\w+/g).includes(other)) all.set(other, declaration);
  }
  return all;
}

test('the entry points and their types', async () => {
  const lines = Object.keys(bin);
  for (const [entry, { types, default: script }] of Object.entries(exports)) {
    lines.push(`\n# ${entry}`);
    if (!script) continue;
    lines.push(
      Object.keys(await import(resolve(script)))
        .sort()
        .join(' '),
    );
    lines.push(...[...declarationsIn(types)].sort().map(([, declaration]) => declaration));
  }
  await pinned('types', lines);
});

test('the flags', async () => {
  const { run } = workspace();
  const flagsOf = (title, { stdout }) => {
    expect(stdout, title).toMatch(/^Examples?:/m);
    return [`# ${title}`, ...stdout.match(/(?<=^ {2})-.*?(?= {2}|$)/gm)];
  };
  const commands = run(['--help']).stdout.match(/(?<=^ {2})(?!help|spvkit)[a-z]+/gm);
  await pinned('flags', [
    ...commands.flatMap((command) => flagsOf(command, run([command, '--help']))),
    ...['spvkit-glslc', 'spvkit-glslang'].flatMap((name) =>
      flagsOf(name, run(['--help'], { script: resolve(bin[name]) })),
    ),
  ]);
}, 60_000);

/** Each path to a value, with the value's type. */
function pathsIn(value, path = '') {
  if (typeof value !== 'object' || value === null) return [`${path}: ${value === null ? 'null' : typeof value}`];
  return Object.entries(value).flatMap(([key, part]) =>
    pathsIn(part, Array.isArray(value) ? `${path}[]` : `${path}.${key}`),
  );
}

test('the shapes of JSON', async () => {
  const { run } = workspace({
    'wrong.comp': '#version 460\n#define X y\nvoid main() { X; }',
    'racy.comp':
      '#version 460\nlayout(local_size_x = 2) in;\nlayout(binding = 0) buffer B { uint o; };\nvoid main() { o++; }',
  });
  const example = resolve('examples/float8-matmul.comp');
  const calls = {
    compile: ['compile', example, '-o', 'right.spv'],
    'compile, with an error': ['compile', 'wrong.comp'],
    reflect: ['reflect', 'right.spv'],
    val: ['val', 'right.spv', '--target-env', 'vulkan1.0'],
    run: ['run', 'racy.comp', '-b', 'o=zeros', '--check', '--print', 'o'],
  };
  const shapeOf = (args) => [...new Set(pathsIn(JSON.parse(run([...args, '--format', 'json']).stdout)))].sort();
  await pinned(
    'json',
    Object.entries(calls).flatMap(([title, args]) => [`# ${title}`, ...shapeOf(args)]),
  );
}, 60_000);
