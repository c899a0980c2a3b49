import { check } from '../../base/checks.js';
import { SpvkitError } from '../../base/error.js';
import { checkKind, oneOf } from '../../base/option-table.js';
import { BACKENDS, type Backend } from '../../job/options.js';
import type { Target } from './target.js';
import { WASM } from './wasm/index.js';
import { openNativeTarget } from './x86/index.js';

const variable = (name: string): string | undefined => globalThis.process?.env?.[name] || undefined;

/** The target or why there is none, without AVX-512 and with it. */
const opened: (Target | string)[] = [];

function nativeTarget(): Target | string {
  const setting = variable('SPVKIT_AVX512') ?? '1';
  check(setting === '0' || setting === '1', `SPVKIT_AVX512 must be 0 or 1, not '${setting}'`);
  try {
    opened[Number(setting)] ??= openNativeTarget(setting === '1');
  } catch (failure) {
    opened[Number(setting)] = (failure as Error).message;
  }
  return opened[Number(setting)];
}

export const askedBackend = (option: Backend | undefined): string | undefined => option ?? variable('SPVKIT_BACKEND');

export function chooseTarget(option: Backend | undefined): Target {
  const asked = askedBackend(option);
  if (asked !== undefined) checkKind('SPVKIT_BACKEND', asked, oneOf(BACKENDS));
  if (asked === 'wasm') return WASM;
  const native = nativeTarget();
  if (typeof native !== 'string') return native;
  if (asked === undefined) return WASM;
  throw new SpvkitError(`the backend 'native' cannot run here: ${native}`);
}
