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

  /** The item that has settled `subject`. */
  chosen(subject: string): LayoutItem | undefined {
    return this.choices.get(subject);
  }

  /** Settles something that a shader may say many times, but only in one way. Says whether this is the first. */
  choose(subject: string, item: LayoutItem): boolean {
    const earlier = this.choices.get(subject);
    if (!earlier) this.choices.set(subject, item);
    else if (earlier.rule !== item.rule || earlier.value !== item.value)
      this.context.error(item, `${subject} is already ${earlier.expression ? earlier.value : `'${earlier.text}'`}`, [
        { message: 'it is set here', span: earlier },
      ]);
    return !earlier;
  }
}

/** A layout item that stands for a mode, with its value as the operand. Items with one `subject` exclude each other. */
export function modeLayout(rule: LayoutRule, mode: ExecutionMode | null, subject?: string): LayoutRule {
  return {
    ...rule,
    subject,
    apply(context, item, site) {
      if (!context.modes.choose(subject ?? item.text, item)) return;
      if (mode !== null) context.modes.add(mode, rule.least === undefined ? undefined : item.value);
      rule.apply?.(context, item, site);
    },
  };
}
