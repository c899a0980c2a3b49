// The programs that `run` has compiled lately, by their modules' words.
import type { Variant } from '../pipeline.js';
import type { Target } from '../targets/target.js';
import { Program } from './program.js';

const MOST_PROGRAMS = 128;

/** A name is not enough: the native target has one for both of its instruction sets. */
const targets: Target[] = [];
const numberOf = (target: Target): number =>
  targets.includes(target) ? targets.indexOf(target) : targets.push(target) - 1;

function keyOf(spirv: Uint32Array, variant: Variant): string {
  let hash = spirv.length;
  for (let i = 0; i < spirv.length; i++) hash = Math.imul(hash ^ spirv[i], 0x01000193) ^ (hash >>> 15);
  const values = Object.entries(variant.spec).map(([key, value]) => [
    key,
    typeof value,
    Object.is(value, -0) ? '-0' : String(value),
  ]);
  return JSON.stringify([hash, { ...variant, spec: values, target: numberOf(variant.target) }]);
}

function areEqual(xs: Uint32Array, ys: Uint32Array): boolean {
  if (xs.length !== ys.length) return false;
  for (let i = 0; i < xs.length; i++) if (xs[i] !== ys[i]) return false;
  return true;
}

export class ProgramCache {
  /** The most recently used is last. */
  private readonly programs = new Map<string, Program>();

  get(spirv: Uint32Array, variant: Variant): Program {
    const { programs } = this;
    const key = keyOf(spirv, variant);
    const known = programs.get(key);
    const program =
      known && !variant.onIr && areEqual(known.spirv, spirv) ? known.hold() : new Program(spirv.slice(), variant);
    this.drop(key);
    programs.set(key, program);
    if (programs.size > MOST_PROGRAMS) this.drop(programs.keys().next().value as string);
    return program;
  }

  private drop(key: string): void {
    this.programs.get(key)?.release();
    this.programs.delete(key);
  }

  clear(): void {
    for (const key of this.programs.keys()) this.drop(key);
  }
}
