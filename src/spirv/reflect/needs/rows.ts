import { parseProvision } from '../../vulkan.js';
import type { Need } from '../reflection.js';

/** Whether the module has the need, its reason, and the ways to meet it as the generated table writes them. */
export type Row = readonly [applies: boolean, reason: string, ...ways: string[]];

export const need = (reason: string, ...ways: string[]): Need => ({ reason, anyOf: ways.map(parseProvision) });

export const needsIn = (rows: readonly Row[]): Need[] =>
  rows.filter(([applies]) => applies).map(([, reason, ...ways]) => need(reason, ...ways));
