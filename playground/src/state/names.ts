// What the page calls a setting's value, and a draft.
import type { Stage } from '../../../src/compiler/options.js';
import { tellingLines } from './rewrite.js';

export const LANGUAGE_NAMES = { glsl: 'GLSL', wgsl: 'WGSL', spirv: 'SPIR-V' } as const;

export const stageName = (stage: Stage): string => stage[0].toUpperCase() + stage.slice(1).replace('-', ' ');

export const targetName = (target: string): string => target.replace('vulkan', 'Vulkan ').replace('spv', ', SPIR-V ');

const LONGEST_TITLE = 120;

/** The comment that it starts with, or else its last statement, which is most often what a kernel is for. */
export function titleOf(source: string): string {
  const comment = /^(?:#.*\s+)*\/\/+ *(\S.*)/.exec(source.trimStart().slice(0, 1000))?.[1];
  return (comment ?? tellingLines(source).at(-1) ?? (source.trim() || 'No text')).slice(0, LONGEST_TITLE);
}
