import { check } from '../../base/checks.js';
import type { Backend } from '../../job/options.js';
import type { Target } from './target.js';
import { WASM } from './wasm/index.js';

export function chooseTarget(asked: Backend | undefined, _isChecked: boolean): Target {
  check(asked !== 'native', "the backend 'native' is not supported");
  return WASM;
}
