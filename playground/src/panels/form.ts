// The inputs of a run.
import { SUBGROUP_SIZES } from '../../../src/engine/options.js';
import type { Reflection } from '../../../src/reflect/reflection.js';
import { menu, toggle } from '../controls.js';
import { element, fill } from '../dom.js';
import { type Field, fieldsOf, kernelNamed, kernelsOf, keyOf } from '../state/fields.js';
import type { Store } from '../state/store.js';

const code = (text: string): HTMLElement => element('code', {}, text);

const labelled = (label: string, detail: string, control: HTMLElement): HTMLElement =>
  element(
    'label',
    'field',
    element('span', { title: `${label} ${detail}` }, element('b', {}, label), ' ', element('small', {}, detail)),
    control,
  );

export class RunForm {
  readonly node: HTMLElement;
  private readonly fields = element('div', 'fields');
  private readonly subgroups: HTMLElement;
  private readonly inputs = new Map<Field, HTMLInputElement>();
  private reflection: Reflection | undefined;
  /** What the fields were made from. They are made again only when it changes, so that the focus stays. */
  private shape = '';

  constructor(private readonly store: Store) {
    const sizes = SUBGROUP_SIZES.map((size) => [size, `${size}`] as const);
    this.subgroups = labelled('Subgroup size', '', menu(store, 'subgroupSize', 'Subgroup size', sizes));
    const refinements = [
      toggle(
        store,
        'checkNumbers',
        'NaNs and overflows too',
        'Also find where a NaN, an infinity or an overflow is made',
      ),
      toggle(store, 'robust', 'Allow stray accesses', 'The kernel counts on robust buffer access'),
    ];
    store.show(['check'], ({ check }) => {
      for (const label of refinements) (label.control as HTMLInputElement).disabled = !check;
    });
    const check = toggle(
      store,
      'check',
      'Check for bugs',
      'Find races, overruns and divergent barriers. It is slower, and uses one thread',
    );
    const hint = element(
      'p',
      'hint',
      'A buffer is ',
      code('zeros'),
      ', ',
      code('ones'),
      ', ',
      code('range'),
      ' or ',
      code('random'),
      ' with a size, or a list of numbers.',
    );
    this.node = element(
      'section',
      { hidden: true },
      element('h2', {}, 'Inputs'),
      this.fields,
      hint,
      element('div', 'toggles', check, ...refinements),
    );
    store.onChange(['entryPoint'], () => this.show(this.reflection));
    store.onChange(['inputs'], () => this.showValues());
  }

  /** Without a reflection, the last fields stay. */
  show(reflection: Reflection | undefined): void {
    if (!reflection) return;
    this.reflection = reflection;
    const kernel = kernelNamed(reflection, this.store.session.entryPoint);
    this.node.hidden = !kernel;
    const names = kernelsOf(reflection).map(({ name }) => name);
    const fields = kernel ? fieldsOf(reflection, kernel) : [];
    const shape = JSON.stringify([kernel?.name, names, fields]);
    if (shape === this.shape) return;
    this.shape = shape;
    this.inputs.clear();
    const hadFocus = this.fields.contains(document.activeElement);
    const onchange = (): void => this.store.update({ entryPoint: names[kernels.selectedIndex] });
    const kernels = element(
      'select',
      { onchange },
      ...names.map((name) => new Option(name, name, false, name === kernel?.name)),
    );
    const [groups, ...others] = fields.map((field) => this.fieldFor(field));
    fill(this.fields, names.length > 1 && labelled('Kernel', '', kernels), groups, this.subgroups, ...others);
    if (hadFocus) kernels.focus();
    this.showValues();
  }

  private fieldFor(field: Field): HTMLElement {
    const { store } = this;
    const oninput = (): void => store.update({ inputs: { ...store.session.inputs, [keyOf(field)]: input.value } });
    const input = element('input', {
      type: 'text',
      name: keyOf(field),
      placeholder: field.fallback,
      spellcheck: false,
      autocomplete: 'off',
      autocapitalize: 'off',
      oninput,
    });
    this.inputs.set(field, input);
    const kind = field.kind === 'push' || field.kind === 'spec' ? `${field.kind} ` : '';
    return labelled(field.label, kind + field.detail, input);
  }

  private showValues(): void {
    for (const [field, input] of this.inputs) {
      const value = this.store.session.inputs[keyOf(field)] ?? field.fallback;
      if (input.value !== value) input.value = value;
    }
  }
}
