import { execSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A new project that has installed the built package from the tarball of `npm pack`, without the network. */
export function installPackage() {
  const project = realpathSync(mkdtempSync(join(tmpdir(), 'spvkit project ')));
  const copy = join(project, 'packed');
  mkdirSync(copy);
  // Packing the checkout itself would run `prepare`, which rebuilds dist under the other tests.
  const { scripts, ...manifest } = JSON.parse(readFileSync('package.json', 'utf8'));
  writeFileSync(join(copy, 'package.json'), JSON.stringify(manifest));
  cpSync('dist', join(copy, 'dist'), { recursive: true, filter: (path) => !/\.(cache|tmp)$/.test(path) });
  const npm = (args, cwd) => execSync(`npm ${args} --offline --loglevel=error`, { cwd, encoding: 'utf8' }).trim();
  const tarball = npm('pack', copy).split('\n').at(-1);
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  npm(`install ./packed/${tarball} --omit=optional --no-audit --no-fund`, project);
  return project;
}
