// Execution modes, and the layout qualifiers that set them.
//
// A setting is something that a shader has one of, such as its input primitive. Several qualifiers may compete for it,
// as `points` and `triangles` do. A shader may repeat its choice in any number of declarations, but may not change it.

import type { ExecutionMode } from '../../../spirv/generated/enums.js';
import type { Annotation } from '../../semantics/program.js';
import type { Context } from './context.js';
import type { LayoutRule } from './layouts.js';
import type { LayoutItem } from './qualifiers.js';

/** The execution modes of the entry point. */
export class Modes {
  readonly all: Annotation[] = [];
  private readonly choices = new Map<string, LayoutItem>();

  constructor(private readonly context: Context) {}

  has(mode: ExecutionMode): boolean {
    return this.all.some(([each]) => each === mode);
  }

  add(...mode: Annotation): void {
    const isSame = (other: Annotation): boolean => other.every((operand, i) => operand === mode[i]);
    if (!this.all.some(isSame)) this.all.push(mode);
  }

  /** The item that has settled `setting`. */
  chosen(setting: string): LayoutItem | undefined {
    return this.choices.get(setting);
  }

  /** Settles something that a shader may say many times, but only in one way. Says whether this is the first. */
  choose(setting: string, item: LayoutItem): boolean {
    const earlier = this.choices.get(setting);
    if (!earlier) this.choices.set(setting, item);
    else if (earlier.rule !== item.rule || earlier.value !== item.value)
      this.context.error(item, `${setting} is already ${earlier.expression ? earlier.value : `'${earlier.text}'`}`, [
        { message: 'it is set here', span: earlier },
      ]);
    return !earlier;
  }
}

/** A layout item that stands for a mode, with its value as the operand. Items with one `setting` exclude each other. */
export function modeLayout(rule: LayoutRule, mode: ExecutionMode | null, setting?: string): LayoutRule {
  return {
    ...rule,
    setting,
    apply(context, item, site) {
      if (!context.modes.choose(setting ?? item.text, item)) return;
      if (mode !== null) context.modes.add(mode, rule.least === undefined ? undefined : item.value);
      rule.apply?.(context, item, site);
    },
  };
}
