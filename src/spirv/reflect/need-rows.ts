import type { Op } from '../generated/enums.js';
import type { Instruction } from '../module.js';
import { parseProvision } from '../vulkan.js';
import type { AnalysedModule } from './analysed-module.js';
import type { Need } from './reflection.js';

/** Whether the module has the need, its reason, and the ways to meet it as the generated table writes them. */
export type Row = readonly [applies: boolean, reason: string, ...ways: string[]];

/** What one instruction asks of a device, if anything. */
export type NeedRule = (instruction: Instruction, analysed: AnalysedModule) => Need | false;

/** Rows of a rule and the opcodes that it is for. */
export type NeedTable = (readonly [NeedRule, ...Op[]])[];

export const need = (reason: string, ...ways: string[]): Need => ({ reason, anyOf: ways.map(parseProvision) });

export const needsIn = (rows: readonly Row[]): Need[] =>
  rows.filter(([applies]) => applies).map(([, reason, ...ways]) => need(reason, ...ways));
