// What a run gave: its time, its findings, what it printed and its buffers.
import { type Diagnostic, isError } from '../../../src/base/diagnostics.js';
import { counted } from '../../../src/base/words.js';
import type { Finding } from '../../../src/index.js';
import { segments } from '../controls.js';
import { button, element, fill, milliseconds, placeholder } from '../dom.js';
import type { Store } from '../state/store.js';
import type { Opening } from '../stepping/stepper.js';
import type { Outcome } from '../work/execute.js';
import type { Result } from '../work/results.js';
import { heatMapOf, pictureOf, tableOf } from './plots.js';
import { problemItems } from './problems.js';

const PLOTS = { table: tableOf, heat: heatMapOf, picture: pictureOf };
const MOST_PRINTED = 1000;

type Tone = 'plain' | 'good' | 'warning' | 'bad' | 'busy';

function verdictOn({ findings, silenced, dispatchMs, wasChecked, ranOutOfTime }: Outcome): [text: string, tone: Tone] {
  const errors = findings.filter(isError).length;
  const warnings = findings.length - errors;
  const parts = [
    `${ranOutOfTime ? 'Ran out of time after' : 'Ran in'} ${milliseconds(dispatchMs)}`,
    errors > 0 && counted(errors, 'error'),
    warnings > 0 && counted(warnings, 'warning'),
    wasChecked && findings.length === 0 && 'no findings',
    silenced > 0 && `${silenced} silenced`,
  ];
  return [parts.filter(Boolean).join(' · '), errors > 0 || ranOutOfTime ? 'bad' : warnings > 0 ? 'warning' : 'good'];
}

export class OutcomeView {
  readonly node: HTMLElement;
  private readonly verdict = element('p', { id: 'verdict', className: 'verdict', role: 'status' });
  private readonly findings = element('ul', { id: 'findings', className: 'problems card', ariaLabel: 'Findings' });
  private readonly printed = element('pre', { className: 'printed scroller', tabIndex: 0, hidden: true });
  private readonly chooser = element('div', 'chooser');
  private readonly plot = element('div', { id: 'plot' });
  private readonly results: HTMLElement;
  private readonly picking: HTMLElement;
  private outcome: Outcome | undefined;

  constructor(
    private readonly store: Store,
    private readonly goTo: (place: Diagnostic) => void,
    private readonly step: (opening: Opening) => void,
  ) {
    const start = Object.assign(
      button('Step through', () => step({ subject: { globalId: [0] } })),
      { id: 'step' },
    );
    start.title = 'Step through the first invocation';
    this.picking = element(
      'div',
      'picking',
      element('p', 'hint', 'Choose a value or a finding to step through the invocation behind it.'),
      start,
    );
    const views = segments(store, 'view', 'View', [
      ['table', 'Table'],
      ['heat', 'Heat map'],
      ['picture', 'Picture'],
    ]);
    this.results = element('div', 'card results', element('div', 'heading', this.chooser, views), this.plot);
    this.node = element(
      'section',
      {},
      element('div', 'heading', element('h2', {}, 'Results'), this.verdict),
      this.findings,
      this.printed,
      this.results,
      this.picking,
    );
    store.onChange(['view', 'result'], () => this.draw());
    this.clear();
  }

  private say(text: string, tone: Tone): void {
    this.verdict.textContent = text;
    this.verdict.dataset.tone = tone;
    this.results.classList.toggle('stale', tone === 'plain' || tone === 'busy');
  }

  clear(message = 'Press Run to start the kernel.'): void {
    this.outcome = undefined;
    this.say(message, 'plain');
    fill(this.findings);
    this.printed.hidden = true;
    this.results.hidden = true;
    this.picking.hidden = true;
  }

  showBusy(): void {
    this.say('Running…', 'busy');
  }

  showOutdated(): void {
    const { tone } = this.verdict.dataset;
    if (this.outcome && tone !== 'busy') this.say('Changed since this run.', 'plain');
    else if (tone === 'bad') this.clear();
  }

  showFailure(message: string): void {
    this.clear();
    this.say('Did not run', 'bad');
    fill(this.findings, ...problemItems([{ severity: 'error', message }], this.goTo));
  }

  showFaults(count: number): void {
    this.clear();
    this.say(`Did not run · ${counted(count, 'input')} to correct`, 'bad');
  }

  show(outcome: Outcome): void {
    const { findings, printed, results } = outcome;
    this.outcome = outcome;
    this.say(...verdictOn(outcome));
    fill(this.findings, ...problemItems(findings, (finding) => this.openFinding(finding)));
    this.picking.hidden = outcome.ranOutOfTime;
    const lines = printed.slice(0, MOST_PRINTED).map((text) => text.replace(/\n$/, ''));
    if (printed.length > MOST_PRINTED) lines.push(`… and ${printed.length - MOST_PRINTED} more`);
    this.printed.textContent = lines.join('\n');
    this.printed.hidden = lines.length === 0;
    this.results.hidden = results.length === 0;
    const onchange = (): void => this.store.update({ result: results[select.selectedIndex].name });
    const select = element('select', { ariaLabel: 'Buffer', onchange }, ...results.map(({ name }) => new Option(name)));
    fill(this.chooser, results.length > 1 ? select : element('code', {}, results[0]?.name), element('small'));
    this.draw();
  }

  /** The results of an older text or of other inputs say nothing about the invocations of this one. */
  private get isCurrent(): boolean {
    return !this.results.classList.contains('stale');
  }

  private openFinding(finding: Finding): void {
    const { invocation, workgroup, line, message } = finding;
    if (!invocation || !workgroup || !this.isCurrent || this.outcome?.ranOutOfTime) this.goTo(finding);
    else
      this.step({
        subject: { invocation, workgroup },
        line,
        reason: `${message[0].toUpperCase()}${message.slice(1)}.`,
      });
  }

  private openValue({ name, buffer, first }: Result, index: number): void {
    if (this.isCurrent)
      this.step({
        subject: { buffer, index: first + index },
        reason: `This invocation was the last to write value ${index} of ${name}.`,
      });
    else if (this.verdict.dataset.tone === 'plain')
      this.say('Changed since this run. Run again to step from a value.', 'plain');
  }

  private draw(): void {
    const { results = [] } = this.outcome ?? {};
    const { result: name, view } = this.store.session;
    const result = results.find((each) => each.name === name) ?? results[0];
    if (!result) return;
    const [choice, summary] = this.chooser.children;
    if (choice instanceof HTMLSelectElement) choice.selectedIndex = results.indexOf(result);
    summary.textContent = result.summary;
    fill(
      this.plot,
      result.count > 0
        ? PLOTS[view](result, (index) => this.openValue(result, index))
        : placeholder('This buffer is empty.'),
    );
  }
}
