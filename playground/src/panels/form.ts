// The inputs of a run.
import { check } from '../../../src/base/checks.js';
import { SUBGROUP_SIZES } from '../../../src/job/options.js';
import type { Reflection } from '../../../src/spirv/reflect/reflection.js';
import { notify } from '../chrome.js';
import { menu, toggle } from '../controls.js';
import { button, element, fill, placeholder } from '../dom.js';
import { type Field, fieldsOf, kernelNamed, kernelsOf, keyOf } from '../state/fields.js';
import { CHECK_SECONDS } from '../state/session.js';
import type { Store } from '../state/store.js';
import type { Faults } from '../work/inputs.js';
import { ChosenPictures } from './pictures.js';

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
  readonly pictures = new ChosenPictures();
  private readonly imageHint = element(
    'p',
    'hint',
    'An image is a file, or ',
    code('pattern'),
    ' or another generator with its height and width. Settings may follow, as in ',
    code('pattern:48x64:r16float'),
    '. A sampler is such as ',
    code('nearest:repeat'),
    '.',
  );
  private readonly fields = element('div', 'fields');
  private readonly subgroups: HTMLElement;
  private readonly inputs = new Map<Field, { input: HTMLInputElement; note: HTMLElement }>();
  private readonly form: HTMLElement;
  private readonly absence = placeholder('');
  private readonly defaults = button('Use defaults', () => this.useDefaults());
  private faults: Faults = {};
  private reflection: Reflection | undefined;
  /** What the fields were made from. They are made again only when it changes, so that the focus stays. */
  private shape = '';

  constructor(private readonly store: Store) {
    const sizes = SUBGROUP_SIZES.map((size) => [size, `${size}`] as const);
    this.subgroups = labelled('Subgroup size', '', menu(store, 'subgroupSize', 'Subgroup size', sizes));
    const limits = CHECK_SECONDS.map((seconds) => [seconds, seconds ? `${seconds} s` : 'none'] as const);
    const refinements = [
      toggle(
        store,
        'checkNumbers',
        'NaNs and overflows too',
        'Also find where a NaN, an infinity or an overflow is made',
      ),
      toggle(store, 'robust', 'Allow stray accesses', 'The kernel counts on robust buffer access'),
      toggle(
        store,
        'warningsAsErrors',
        'Warnings are errors',
        'Even a finding that cannot change the result fails the run',
      ),
      element(
        'label',
        { className: 'toggle', title: 'A checked run then ends, and shows the loop that it was in' },
        'Time limit',
        menu(store, 'checkSeconds', 'Time limit', limits),
      ),
    ];
    store.show(['check'], ({ check }) => {
      for (const label of refinements) (label.control as HTMLInputElement).disabled = !check;
    });
    const checking = toggle(
      store,
      'check',
      'Check for bugs',
      'Find races, overruns, undefined values and more. It is slower',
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
      ' with a size, as in ',
      code('ones:8x8'),
      ', or a list such as ',
      code('1 2 3 4'),
      '. Enter runs.',
    );
    this.form = element(
      'section',
      { id: 'inputs', hidden: true },
      element('div', 'heading', element('h2', {}, 'Inputs'), this.defaults),
      this.fields,
      hint,
      this.imageHint,
      element('div', 'toggles', checking, ...refinements),
    );
    this.node = element('div', {}, this.form, this.absence);
    store.onChange(['entryPoint'], () => this.show(this.reflection));
    store.onChange(['inputs'], () => this.showValues());
  }

  /** Another text is on its way. */
  clear(): void {
    this.show(undefined);
    this.absence.hidden = true;
    this.showFaults({});
  }

  show(reflection: Reflection | undefined): void {
    this.reflection = reflection;
    const kernel = reflection && kernelNamed(reflection, this.store.session.entryPoint);
    this.form.hidden = !kernel;
    this.absence.hidden = kernel !== undefined;
    this.absence.textContent = reflection
      ? 'Only a compute shader can run. The other tabs show this one.'
      : 'The inputs appear here once the source is a kernel with no errors.';
    const names = reflection ? kernelsOf(reflection).map(({ name }) => name) : [];
    const fields = kernel ? fieldsOf(reflection, kernel) : [];
    this.imageHint.hidden = !fields.some(({ isImage }) => isImage);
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
    const key = keyOf(field);
    const oninput = (): void => {
      this.faults = { ...this.faults, [key]: '' };
      store.update({ inputs: { ...store.session.inputs, [key]: input.value } });
    };
    const input = element('input', {
      type: 'text',
      name: key,
      enterKeyHint: 'go',
      placeholder: field.whenEmpty ?? field.fallback,
      spellcheck: false,
      autocomplete: 'off',
      autocapitalize: 'off',
      oninput,
    });
    const kind = field.kind === 'push' || field.kind === 'spec' ? `${field.kind} ` : '';
    const note = element('p', { id: `fault-${this.inputs.size}`, className: 'fault' });
    input.setAttribute('aria-describedby', note.id);
    this.inputs.set(field, { input, note });
    const control = labelled(field.label, kind + field.detail, input);
    if (!field.isImage) return element('div', {}, control, note);
    const onchange = (): void => {
      for (const file of chooser.files ?? []) this.usePicture(file, field);
      chooser.value = '';
    };
    const chooser = element('input', { type: 'file', accept: 'image/*', hidden: true, onchange });
    const choose = Object.assign(
      button('File', () => chooser.click()),
      { ariaLabel: `File for ${field.label}` },
    );
    return element('div', 'image-field', control, choose, chooser, note);
  }

  /** It keeps the field's settings. By default the field is the first image that does not start as zeros. */
  async usePicture(file: File, chosen?: Field): Promise<void> {
    const { store } = this;
    const images = [...this.inputs.keys()].filter(({ isImage }) => isImage);
    const field = chosen ?? images.find(({ fallback }) => !fallback.startsWith('zeros'));
    try {
      check(field !== undefined, 'the kernel in the editor reads no image');
      const source = await this.pictures.add(file, store.session.inputs[keyOf(field)] ?? '');
      this.faults = { ...this.faults, [keyOf(field)]: '' };
      store.update({ inputs: { ...store.session.inputs, [keyOf(field)]: source }, tab: 'run', view: 'picture' });
    } catch (failure) {
      notify(`Cannot use ${file.name}: ${(failure as Error).message}.`, 'bad');
    }
  }

  private useDefaults(): void {
    const { store } = this;
    const { inputs, example, source } = store.session;
    this.faults = {};
    store.update({ inputs: {}, example: '' });
    const act = (): unknown => store.session.source === source && store.update({ inputs, example });
    notify('The inputs have their defaults.', 'good', { label: 'Undo', act });
  }

  /** A mark stays until its field is edited, or until the next run. */
  showFaults(faults: Faults): void {
    this.faults = faults;
    this.showValues();
    this.fields.querySelector('.fault:not(:empty)')?.scrollIntoView({ block: 'nearest' });
  }

  private showValues(): void {
    for (const [field, { input, note }] of this.inputs) {
      const value = this.store.session.inputs[keyOf(field)] ?? field.fallback;
      if (input.value !== value) input.value = value;
      const fault = this.faults[keyOf(field)] ?? '';
      input.ariaInvalid = `${fault !== ''}`;
      note.textContent = fault;
    }
    this.defaults.disabled = Object.keys(this.store.session.inputs).length === 0;
  }
}
