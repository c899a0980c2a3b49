// What an invocation holds after one step: what the line did, its variables, its calls and shared memory.
import { counted } from '../../../src/base/words.js';
import type { TracedValue, TracedVariable } from '../../../src/index.js';
import { element, fill } from '../dom.js';
import type { Timeline, Variable } from '../state/timeline.js';
import type { Recording } from '../work/record.js';
import { acrossView, type Scope } from './across.js';
import { valueView } from './values.js';

export interface Moment {
  readonly recording: Recording;
  readonly timeline: Timeline;
  readonly step: number;
}

interface Actions {
  goTo(step: number): void;
  follow(globalId: number[]): void;
  showLine(line: number): void;
}

const hint = (text: string): HTMLElement => element('p', 'hint', text);

const section = (
  id: string,
  title: string,
  extra: HTMLElement | false,
  ...content: (HTMLElement | false)[]
): HTMLElement =>
  element(
    'section',
    { id, ariaLabel: title },
    element('div', 'heading', element('h2', {}, title), extra),
    element('div', 'card', ...content),
  );

/** The focus stays with a key when the view is drawn again. */
function keyed(
  key: string,
  properties: Partial<Omit<HTMLButtonElement, 'style'>>,
  ...children: (Node | string)[]
): HTMLElement {
  const button = element('button', { type: 'button', ...properties }, ...children);
  button.dataset.key = key;
  return button;
}

const rootOf = ({ variable, name }: TracedValue): string => variable?.name ?? name.replace(/\[.*?\]/g, '[]');

export class StateView {
  readonly node = element('div', { id: 'state', className: 'panel page' });
  private moment: Moment | undefined;
  /** The step of the call whose variables are shown. */
  private frame = 0;
  /** What the user has asked to see across the others. Otherwise it is the latest value. */
  private chosen: { name: string; variable: TracedVariable | undefined } | undefined;
  private scope: Scope = 'subgroup';

  constructor(private readonly actions: Actions) {}

  clear(): void {
    [this.moment, this.chosen] = [undefined, undefined];
    fill(this.node);
  }

  show(moment: Moment): void {
    [this.moment, this.frame] = [moment, moment.step];
    this.draw();
  }

  private redraw(change: () => unknown): () => void {
    return () => {
      change();
      this.draw();
    };
  }

  private nameButton(key: string, name: string, write: TracedValue, compared: TracedValue | undefined): HTMLElement {
    const isChosen = this.chosen !== undefined && write === compared;
    const onclick = (): void => {
      this.chosen = isChosen ? undefined : { name: rootOf(write), variable: write.variable };
      this.draw();
      this.node.querySelector('#across')?.scrollIntoView({ block: 'nearest' });
    };
    return keyed(
      key,
      { className: 'name', title: 'Show it across the other invocations', ariaPressed: `${isChosen}`, onclick },
      name,
    );
  }

  private lineSection({ timeline: { steps }, step }: Moment, compared: TracedValue | undefined): HTMLElement {
    const { line, text, values, folded, depth, isEntry, functionName } = steps[step];
    const stores = values.filter(({ isStored }) => isStored);
    const next = steps[step + 1];
    const callee = next?.isEntry && next.depth > depth && next.functionName;
    const title = isEntry
      ? `Entering ${functionName}`
      : callee
        ? `Line ${line}, about to call ${callee}`
        : `After line ${line}`;
    return section(
      'this-line',
      title,
      false,
      folded !== undefined &&
        hint(`${counted(folded, 'round')} of the loop before this one ${folded === 1 ? 'is' : 'are'} left out.`),
      element('code', 'source-line', text),
      ...stores.map((write, i) =>
        element(
          'div',
          'named changed',
          this.nameButton(`store ${i}`, write.name, write, compared),
          element('small', {}, write.atomic ? `atomic ${write.atomic}` : 'stored'),
          valueView(write.name, write),
        ),
      ),
    );
  }

  private variableRow(
    { timeline, step: now }: Moment,
    variable: Variable,
    i: number,
    compared: TracedValue | undefined,
  ): HTMLElement {
    const {
      declared: { name, type, isGlobal },
      value,
      write,
      step,
    } = variable;
    const { line } = timeline.steps[step];
    const origin = keyed(
      `origin ${i}`,
      {
        className: 'place',
        ariaLabel: `Go to where ${name} was set, on line ${line}`,
        title: 'Go to where it was last set',
        onclick: () => this.actions.goTo(step),
      },
      `line ${line}`,
    );
    return element(
      'div',
      step === now ? 'named changed' : 'named',
      this.nameButton(`variable ${i}`, name, write, compared),
      element('small', {}, isGlobal ? `global ${type}` : type),
      valueView(name, { type, value }),
      origin,
    );
  }

  /** The latest value of what was chosen, or else the latest of all, with its line. */
  private compared(
    { timeline: { steps }, step }: Moment,
    variables: readonly Variable[],
  ): [TracedValue, number] | undefined {
    const { chosen } = this;
    const named = variables.filter(({ declared }) => declared.name === chosen?.name);
    const own = named.find(({ declared }) => declared === chosen?.variable) ?? named.at(-1);
    if (own) return [own.write, own.step];
    const isShown = (write: TracedValue): boolean =>
      write.across !== undefined && (write.isStored || variables.some((each) => each.write === write));
    for (const fits of [(write: TracedValue) => write.isStored && rootOf(write) === chosen?.name, isShown])
      for (let i = step; i >= 0; i--) {
        const write = steps[i].values.findLast(fits);
        if (write) return [write, i];
      }
    return undefined;
  }

  private acrossSection({ recording, timeline }: Moment, [write, step]: [TracedValue, number]): HTMLElement {
    const labels = (['subgroup', 'workgroup'] as const).map((scope) => {
      const onchange = this.redraw(() => (this.scope = scope));
      const input = element('input', {
        type: 'radio',
        name: 'scope',
        value: scope,
        checked: scope === this.scope,
        onchange,
      });
      input.dataset.key = scope;
      return element('label', {}, input, element('span', {}, scope === 'subgroup' ? 'Subgroup' : 'Workgroup'));
    });
    return section(
      'across',
      'Across the',
      element('div', { className: 'segments', role: 'radiogroup', ariaLabel: 'Across the' }, ...labels),
      element(
        'div',
        'named',
        element('code', 'name', write.isStored ? rootOf(write) : write.name),
        element('small', {}, `as each set it on line ${timeline.steps[step].line}`),
        acrossView(recording, write, this.scope, this.actions.follow),
      ),
    );
  }

  private callsSection({ timeline, step }: Moment): HTMLElement {
    const rows = timeline.framesAt(step).map((frame, i) => {
      const { functionName, line = 0 } = timeline.steps[frame];
      const onclick = this.redraw(() => {
        this.frame = frame;
        this.actions.showLine(line);
      });
      return keyed(
        `call ${i}`,
        { className: 'call', title: 'Show its variables', ariaPressed: `${frame === this.frame}`, onclick },
        element('code', {}, functionName),
        ' ',
        element('span', 'place', `line ${line}`),
      );
    });
    return section('calls', 'Calls', false, ...rows);
  }

  private sharedSection({ timeline: { steps }, step }: Moment): HTMLElement | false {
    const { shared } = steps[step];
    if (!(shared ?? steps.find((each) => each.shared)?.shared)?.length) return false;
    const rows = shared?.map((variable, i) =>
      element(
        'div',
        step === 0 || variable === steps[step - 1].shared?.[i] ? 'named' : 'named changed',
        element('code', 'name', variable.name),
        element('small', {}, variable.type),
        valueView(variable.name, variable),
      ),
    );
    return section(
      'shared',
      'Shared memory',
      false,
      ...(rows ?? [hint('It has changed too often to be kept this far.')]),
    );
  }

  private draw(): void {
    const { node, moment, frame } = this;
    if (!moment) return;
    const { timeline, step } = moment;
    const focused = node.contains(document.activeElement) && (document.activeElement as HTMLElement).dataset.key;
    const { scrollTop } = node;
    const variables = timeline.variablesAt(step, frame);
    const compared = this.compared(moment, variables);
    const rows = variables.map((variable, i) => this.variableRow(moment, variable, i, compared?.[0]));
    fill(
      node,
      this.lineSection(moment, compared?.[0]),
      section(
        'variables',
        'Variables',
        element('small', {}, `in ${timeline.steps[frame].functionName}`),
        ...(rows.length > 0 ? rows : [hint('None has been set yet.')]),
      ),
      compared && this.acrossSection(moment, compared),
      this.sharedSection(moment),
      this.callsSection(moment),
    );
    node.scrollTop = scrollTop;
    if (focused) node.querySelector<HTMLElement>(`[data-key="${focused}"]`)?.focus({ preventScroll: true });
  }
}
