import { isAbsolute, join, normalize, sep } from 'node:path';
import { SpvkitError } from '../base/error.js';
import type { Diagnostic } from '../index.js';
import { readText } from '../node/files.js';
import type { Job } from '../node/job.js';
import { settingsFrom } from '../options.js';

const KEYS = ['name', 'file', 'targetEnv', 'optimize', 'defines'];

interface Defaults {
  readonly root: string;
  readonly outputFolder: string;
  /** Of the outputs' names. */
  readonly ending: string;
  readonly options: Job['options'];
}

function jobFrom(line: string, { root, outputFolder, ending, options }: Defaults): Job {
  const variant = JSON.parse(line);
  if (typeof variant?.name !== 'string' || typeof variant.file !== 'string' || !variant.name)
    throw new SpvkitError("a variant needs a 'name' and a 'file'");
  const { name, file, targetEnv = options.targetEnv, defines = {} } = variant;
  const unknown = Object.keys(variant).find((key) => !KEYS.includes(key));
  if (unknown) throw new SpvkitError(`unknown key '${unknown}'; a variant has ${KEYS.join(', ')}`);
  if (isAbsolute(name) || normalize(name).split(sep).includes('..'))
    throw new SpvkitError(`the name '${name}' leads out of the output folder`);
  settingsFrom({ targetEnv, defines });
  const optimize = options.optimize || Boolean(variant.optimize);
  return {
    name,
    input: isAbsolute(file) ? file : join(root, file),
    output: join(outputFolder, `${name}${ending}`),
    options: { ...options, targetEnv, optimize, defines: { ...options.defines, ...defines } },
  };
}

/** The jobs of the lines that are sound, and an error for each other line. */
export function readManifest(path: string, defaults: Defaults): { jobs: Job[]; errors: Diagnostic[] } {
  const jobs: Job[] = [];
  const errors: Diagnostic[] = [];
  const lineOfOutput = new Map<string, number>();
  for (const [index, text] of readText(path).split('\n').entries()) {
    if (text.trim() === '') continue;
    try {
      const job = jobFrom(text.trim(), defaults);
      const earlier = lineOfOutput.get(job.output);
      if (earlier) throw new SpvkitError(`line ${earlier} already has the name '${job.name}'`);
      lineOfOutput.set(job.output, index + 1);
      jobs.push(job);
    } catch (failure) {
      if (!(failure instanceof SpvkitError || failure instanceof SyntaxError)) throw failure;
      const message =
        failure instanceof SyntaxError ? `this line is not one JSON object: ${failure.message}` : failure.message;
      errors.push({ severity: 'error', message, fileName: path, line: index + 1 });
    }
  }
  return { jobs, errors };
}
