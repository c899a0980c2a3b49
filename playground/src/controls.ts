// Controls that each show and set one part of the session.
import { element } from './dom.js';
import type { Session } from './state/session.js';
import type { Store } from './state/store.js';

type Choices<Key extends keyof Session> = readonly (readonly [value: Session[Key], label: string])[];
type Flag = { [Key in keyof Session]: Session[Key] extends boolean ? Key : never }[keyof Session];

/** Radio buttons in one strip. */
export function segments<Key extends keyof Session>(
  store: Store,
  key: Key,
  name: string,
  choices: Choices<Key>,
): HTMLElement {
  const labels = choices.map(([value, label]) => {
    const onchange = (): void => store.update({ [key]: value });
    const input = element('input', { type: 'radio', name: key, value: `${value}`, onchange });
    store.show([key], (session) => {
      input.checked = session[key] === value;
    });
    return element('label', {}, input, element('span', {}, label));
  });
  return element('div', { className: 'segments', role: 'radiogroup', ariaLabel: name }, ...labels);
}

export function menu<Key extends keyof Session>(
  store: Store,
  key: Key,
  name: string,
  choices: Choices<Key>,
): HTMLSelectElement {
  const onchange = (): void => store.update({ [key]: choices[select.selectedIndex][0] });
  const select = element('select', { ariaLabel: name, onchange }, ...choices.map(([, label]) => new Option(label)));
  store.show([key], (session) => {
    select.selectedIndex = choices.findIndex(([value]) => value === session[key]);
  });
  return select;
}

export function toggle(store: Store, key: Flag, label: string, title: string): HTMLLabelElement {
  const input = element('input', { type: 'checkbox', onchange: () => store.update({ [key]: input.checked }) });
  store.show([key], (session) => {
    input.checked = session[key];
  });
  return element('label', { className: 'toggle', title }, input, label);
}
