// Keeps the editor and the panels in step with the session: compiles as it changes, and runs when asked.
import { type Diagnostic, isError } from '../../src/base/diagnostics.js';
import { counted } from '../../src/base/words.js';
import { byId, fill, milliseconds } from './dom.js';
import { lit, reveal } from './editor/lines.js';
import { type EditorEvents, SourceEditor } from './editor/source.js';
import { showAdvice } from './panels/advice.js';
import { RunForm } from './panels/form.js';
import { ListingPanel } from './panels/listing.js';
import { OutcomeView } from './panels/outcome.js';
import { problemItems } from './panels/problems.js';
import { showReflection } from './panels/reflection.js';
import { WgslPanel } from './panels/wgsl.js';
import { fieldsOf, kernelNamed } from './state/fields.js';
import { isOwn } from './state/gallery.js';
import { withoutStalePresets } from './state/rewrite.js';
import { differIn } from './state/session.js';
import type { Store } from './state/store.js';
import { Stepper } from './stepping/stepper.js';
import type { Analysis } from './work/analyse.js';
import { Background } from './work/client.js';

const KERNEL_KEYS = ['source', 'language', 'stage', 'target'] as const;
const BUILD_KEYS = [...KERNEL_KEYS, 'dialect', 'optimize'] as const;
const CHECK_KEYS = ['check', 'checkNumbers', 'robust', 'warningsAsErrors', 'checkSeconds'] as const;
const RUN_KEYS = [...KERNEL_KEYS, ...CHECK_KEYS, 'entryPoint', 'inputs', 'subgroupSize'] as const;
const TYPING_PAUSE_MS = 120;

function statusOf({ diagnostics, spirv, buildMs }: Analysis, isListing: boolean): string {
  const errors = diagnostics.filter(isError).length;
  if (errors > 0) return counted(errors, 'error');
  if (!spirv) return 'Nothing to compile yet';
  return (
    `${isListing ? 'Assembled and validated' : 'Compiled'} in ${milliseconds(buildMs)} · ` +
    `${spirv.byteLength.toLocaleString('en')} bytes`
  );
}

export class Workbench {
  /** A kernel that never ends has a worker to itself, so typing goes on. */
  readonly compiler = new Background();
  private readonly runner = new Background();
  private readonly recorder = new Background();
  readonly editor: SourceEditor;
  private readonly listing: ListingPanel;
  private readonly wgsl: WgslPanel;
  readonly form: RunForm;
  private readonly outcome: OutcomeView;
  private readonly stepper: Stepper;
  private diagnostics: readonly Diagnostic[] = [];
  private findings: readonly Diagnostic[] = [];
  private timer: number | undefined;
  /** The analysis that is under way. */
  private analysing: Promise<void> | undefined;
  /** Stands for the run that is under way. */
  private running: object | undefined;

  constructor(
    private readonly store: Store,
    events: Omit<EditorEvents, 'onPoint'>,
  ) {
    this.editor = new SourceEditor(byId('editor'), store, { ...events, onPoint: (line) => this.light(line, 'source') });
    this.listing = new ListingPanel(byId('panel-spirv'), store, (line) => this.light(line, 'listing'));
    this.wgsl = new WgslPanel(byId('panel-wgsl'), (place) => this.editor.goTo(place));
    this.form = new RunForm(store);
    this.stepper = new Stepper(this.editor, {
      record: (subject) => {
        this.stopRecording();
        return this.recorder.call('record', [store.session, subject, this.form.pictures.namedIn(store.session)]);
      },
      stop: () => this.stopRecording(),
    });
    this.outcome = new OutcomeView(
      store,
      (place) => this.editor.goTo(place),
      (opening) => this.stepper.open(opening),
    );
    fill(byId('panel-run'), this.outcome.node, this.form.node);
    store.show(BUILD_KEYS, () => this.analyseSoon());
    store.onChange(KERNEL_KEYS, () => {
      this.diagnostics = [];
      this.findings = [];
      // An editor may not be changed from inside its own update.
      queueMicrotask(() => this.stepper.outdate('The source has changed. Stepping goes on when it compiles.'));
    });
    store.onChange(RUN_KEYS, () => this.outcome.showOutdated());
    store.onChange(['tab'], () => this.light(0, 'source'));
  }

  private stopRecording(): void {
    if (this.recorder.isBusy) this.recorder.stop('stopped');
  }

  private light(line: number, from: 'source' | 'listing'): void {
    const shown = this.store.session.tab === 'spirv' ? line : 0;
    lit.set(this.editor.view, [shown]);
    if (from === 'listing') reveal(this.editor.view, [shown]);
    this.listing.light(shown, from === 'source');
  }

  private analyseSoon(): void {
    byId('status').ariaBusy = 'true';
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.analyseNow(), TYPING_PAUSE_MS);
  }

  private analyseNow(): Promise<void> {
    clearTimeout(this.timer);
    this.analysing ??= this.analyse().finally(() => {
      this.analysing = undefined;
    });
    return this.analysing;
  }

  private async analyse(): Promise<void> {
    const { session } = this.store;
    const analysis = await this.compiler
      .call('analyse', session)
      .catch(({ message }): Analysis => ({ diagnostics: [{ severity: 'error', message }], buildMs: 0 }));
    if (differIn(session, this.store.session, BUILD_KEYS)) return this.analyse();
    this.diagnostics = analysis.diagnostics;
    this.editor.mark(this.diagnostics, this.findings);
    fill(byId('problems'), ...problemItems(this.diagnostics, (place) => this.editor.goTo(place)));
    Object.assign(byId('status'), { textContent: statusOf(analysis, session.language === 'spirv'), ariaBusy: 'false' });
    this.listing.show(analysis);
    this.wgsl.show(analysis.translation);
    showAdvice(byId('advice'), this.store, analysis.advice);
    const { reflection } = analysis;
    showReflection(byId('panel-reflection'), reflection);
    const runnable = this.diagnostics.some(isError) ? undefined : reflection;
    const kernel = runnable && kernelNamed(runnable, session.entryPoint);
    if (kernel) this.store.update(withoutStalePresets(this.store.session, fieldsOf(runnable, kernel)));
    this.form.show(runnable);
    if (runnable) this.stepper.refresh();
  }

  /** Takes away all that belongs to the last text. */
  startOver(): void {
    queueMicrotask(() => this.stepper.close());
    this.reset();
    this.form.clear();
    this.listing.clear();
    this.wgsl.show(undefined);
    fill(byId('advice'));
    this.analyseSoon();
  }

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  private setRunning(run: object | undefined): void {
    this.running = run;
    byId('run').textContent = run ? 'Stop' : 'Run';
    byId('run').classList.toggle('stop', run !== undefined);
  }

  /** Ends any run, and forgets the last one. */
  reset(message?: string): void {
    if (this.running) this.runner.stop('stopped');
    this.setRunning(undefined);
    this.outcome.clear(message);
  }

  /** A run that is under way gives way to the new one. */
  async run(): Promise<void> {
    if (this.running) this.runner.stop('restarted');
    this.stepper.close();
    const run = {};
    this.setRunning(run);
    this.outcome.showBusy();
    this.form.showFaults({});
    // Only the analysis can tell whether an edited example's inputs still apply.
    if (this.store.session.example && isOwn(this.store.session) && byId('status').ariaBusy === 'true')
      await this.analyseNow();
    if (this.running !== run) return;
    const { session } = this.store;
    const outcome = await this.runner
      .call('execute', [session, this.form.pictures.namedIn(session)])
      .catch((failure: Error) => failure);
    if (this.running !== run) return;
    this.setRunning(undefined);
    if (outcome instanceof Error) this.outcome.showFailure(outcome.message);
    else if ('faults' in outcome) {
      this.outcome.showFaults(Object.keys(outcome.faults).length);
      this.form.showFaults(outcome.faults);
    } else this.outcome.show(outcome);
    if (differIn(session, this.store.session, RUN_KEYS)) this.outcome.showOutdated();
    if (differIn(session, this.store.session, KERNEL_KEYS)) return;
    this.findings = 'findings' in outcome ? outcome.findings : [];
    this.editor.mark(this.diagnostics, this.findings);
  }
}
