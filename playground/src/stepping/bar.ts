// The controls of stepping, and their keys.
import { element } from '../dom.js';
import type { Move } from '../state/timeline.js';
import { idText } from '../state/traced-values.js';
import type { Moment } from './state-view.js';

interface Actions {
  move(move: Move): void;
  goTo(step: number): void;
  goToLine(line: number): void;
  follow(globalId: number[]): void;
  complain(message: string): void;
  close(): void;
}

/** The first key works in the bar, and the second anywhere on the page. */
// biome-ignore format: a table
const BUTTONS: readonly (readonly [move: Move, arrow: string, label: string, meaning: string, keys: readonly [string, string]])[] = [
  ['back',     '↑', 'Back',    'Step back, over calls', ['ArrowUp', 'F9']],
  ['over',     '↓', 'Over',    'Step over calls',       ['ArrowDown', 'F10']],
  ['backInto', '←', 'Back in', 'Step back, into calls', ['ArrowLeft', 'Shift+F9']],
  ['into',     '→', 'Into',    'Step into calls',       ['ArrowRight', 'F11']],
  ['out',      '⇓', 'Out',     'Step out of this call', ['Shift+ArrowDown', 'Shift+F11']],
];

export const keyOf = ({ key, shiftKey, altKey, ctrlKey, metaKey }: KeyboardEvent): string =>
  `${ctrlKey || metaKey ? 'Control+' : ''}${altKey ? 'Alt+' : ''}${shiftKey ? 'Shift+' : ''}${key}`;

export const moveForFunctionKey = (key: string): Move | undefined => BUTTONS.find((row) => row[4][1] === key)?.[0];

const moveForArrowKey = (key: string): Move | undefined =>
  key === 'Home' ? 'first' : key === 'End' ? 'last' : BUTTONS.find((row) => row[4][0] === key)?.[0];

/** A form, since a phone's keyboard then has a key that submits it. */
function field(label: string, input: HTMLInputElement, submit: (text: string) => void): HTMLElement {
  Object.assign(input, { type: 'text', autocomplete: 'off', enterKeyHint: 'go', onfocus: () => input.select() });
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    submit(input.value.trim());
  };
  return element('form', { onsubmit }, element('label', {}, label, input));
}

export class StepBar {
  readonly node: HTMLElement;
  readonly slider = element('input', { id: 'step-slider', type: 'range', min: '0', ariaLabel: 'Step' });
  private readonly invocation = element('input', { id: 'step-invocation', title: 'A global id, such as 5 or 4, 1' });
  private readonly line = element('input', { id: 'step-line', title: 'Go to the next time that this line runs' });
  private readonly count = element('span', { id: 'step-count', ariaHidden: 'true' });
  private readonly buttons: HTMLButtonElement[];

  constructor(actions: Actions) {
    const { slider } = this;
    this.buttons = BUTTONS.map(([move, arrow, label, meaning, keys]) =>
      element(
        'button',
        {
          id: `step-${move}`,
          type: 'button',
          title: `${meaning} (${keys.join(' or ').replace('Arrow', '')})`,
          ariaLabel: `${label}: ${meaning.toLowerCase()}`,
          ariaKeyShortcuts: keys.join(' '),
          onclick: () => actions.move(move),
        },
        element('span', 'arrow', arrow),
        label,
      ),
    );
    slider.oninput = () => actions.goTo(slider.valueAsNumber);
    const onkeydown = (event: KeyboardEvent): void => {
      const move = moveForArrowKey(keyOf(event));
      if (!move) return;
      event.preventDefault();
      actions.move(move);
    };
    const invocation = field('Invocation', this.invocation, (text) => {
      if (/^\d{1,10}([ ,]+\d{1,10}){0,2}$/.test(text)) actions.follow(text.split(/[ ,]+/).map(Number));
      else actions.complain('An invocation is one to three whole numbers, such as 5 or 4, 1.');
    });
    const line = field('Line', this.line, (text) => {
      if (/^\d+$/.test(text)) actions.goToLine(Number(text));
      else actions.complain('A line is a whole number.');
    });
    const close = element(
      'button',
      {
        id: 'step-close',
        type: 'button',
        className: 'icon',
        ariaLabel: 'End stepping',
        title: 'End stepping (Escape)',
        onclick: actions.close,
      },
      '×',
    );
    this.node = element(
      'div',
      'step-bar',
      element('div', 'step-places', invocation, line, close),
      element(
        'div',
        { className: 'step-moves', role: 'group', ariaLabel: 'Steps', onkeydown },
        ...this.buttons,
        element('div', 'step-track', slider, this.count),
      ),
    );
  }

  /** The controls keep the focus while there is nothing to step through. */
  show(moment: Moment | undefined): void {
    const { slider } = this;
    for (const [i, button] of this.buttons.entries())
      button.ariaDisabled = `${moment?.timeline.move(moment.step, BUTTONS[i][0]) === undefined}`;
    slider.ariaDisabled = `${!moment}`;
    if (!moment) return;
    const {
      recording,
      timeline: { steps },
      step,
    } = moment;
    const { line, text, values } = steps[step];
    const given = values.map((value) => `${value.name} = ${value.text.includes('|') ? value.type : value.text}`);
    this.count.textContent = `${step + 1} of ${steps.length}`;
    Object.assign(slider, { max: `${steps.length - 1}`, value: `${step}` });
    slider.ariaValueText = [`Step ${step + 1} of ${steps.length}, line ${line}: ${text}`, ...given].join(', ');
    this.invocation.value = idText(recording.trace.globalId);
    this.line.value = `${line}`;
  }

  clear(): void {
    [this.invocation.value, this.line.value, this.count.textContent, this.slider.max] = ['', '', '', '0'];
    this.slider.ariaValueText = null;
    this.show(undefined);
  }
}
