// Steps through one invocation. It takes the place of the output until it is closed, and is no part of the session.
import { byId, element, fill } from '../dom.js';
import type { SourceEditor } from '../editor/source.js';
import { type Bookmark, type Move, Timeline } from '../state/timeline.js';
import { idText } from '../state/traced-values.js';
import type { Recording, Subject } from '../work/record.js';
import { keyOf, moveForFunctionKey, StepBar } from './bar.js';
import { type Moment, StateView } from './state-view.js';

export interface Opening {
  readonly subject: Subject;
  /** Why this invocation was opened. */
  readonly reason?: string;
  /** Where to start. By default it is the step that wrote the subject, or else the first. */
  readonly line?: number;
  readonly bookmark?: Bookmark;
}

export interface Recorder {
  /** It ends the recording before, if that is still under way. */
  record(subject: Subject): Promise<Recording>;
  stop(): void;
}

export class Stepper {
  private readonly node = byId('stepper');
  private readonly message = element('p', { id: 'step-message', role: 'status' });
  /** The slider speaks for itself while it has the focus. */
  private readonly spoken = element('p', { className: 'unseen', role: 'status' });
  private readonly bar: StepBar;
  private readonly state: StateView;
  /** It stays through an edit, though it is then outdated. */
  private moment: Moment | undefined;
  private isOutdated = false;
  private opening: Opening | undefined;
  private opener: Element | null = null;

  constructor(
    private readonly editor: SourceEditor,
    private readonly recorder: Recorder,
  ) {
    const actions = {
      move: (move: Move) => this.move(move),
      goTo: (step: number) => this.goTo(step),
      goToLine: (line: number) => this.goToLine(line),
      showLine: (line: number) => editor.reveal(line),
      follow: (globalId: number[]) => this.load({ subject: { globalId }, bookmark: this.bookmark }),
      complain: (message: string) => this.say(message, 'bad'),
      close: () => this.close(),
    };
    [this.bar, this.state] = [new StepBar(actions), new StateView(actions)];
    fill(this.node, this.bar.node, this.message, this.state.node, this.spoken);
    editor.onLineNumber = (line, isBackwards) => this.goToLine(line, isBackwards ? -1 : 1);
    addEventListener('keydown', (event) => this.onKey(event));
  }

  get isOpen(): boolean {
    return !this.node.hidden;
  }

  private get current(): Moment | undefined {
    return this.isOutdated ? undefined : this.moment;
  }

  private get bookmark(): Bookmark | undefined {
    return this.moment?.timeline.bookmark(this.moment.step);
  }

  private say(text: string, tone: 'plain' | 'bad' | 'busy' = 'plain'): void {
    if (this.message.textContent !== text) this.message.textContent = text;
    this.message.dataset.tone = tone;
    this.node.ariaBusy = `${tone === 'busy'}`;
  }

  private onKey(event: KeyboardEvent): void {
    if (!this.isOpen || event.defaultPrevented || document.querySelector('dialog[open]')) return;
    const key = keyOf(event);
    const move = moveForFunctionKey(key);
    if (move) this.move(move);
    else if (key === 'Control+F10') this.goToLine(this.editor.caretLine);
    else if (key === 'Escape') this.close();
    else return;
    event.preventDefault();
  }

  open(opening: Opening): void {
    if (!this.isOpen) this.opener = document.activeElement;
    this.setOpen(true);
    this.bar.slider.focus({ preventScroll: true });
    this.load(opening);
  }

  close(): void {
    if (!this.isOpen) return;
    const hadFocus = this.node.contains(document.activeElement);
    this.setOpen(false);
    if (hadFocus) (this.opener as HTMLElement | null)?.focus();
  }

  private setOpen(isOpen: boolean): void {
    this.recorder.stop();
    [this.moment, this.opening, this.isOutdated] = [undefined, undefined, false];
    this.node.hidden = !isOpen;
    document.body.classList.toggle('stepping', isOpen);
    this.bar.clear();
    this.state.clear();
    this.editor.showStep();
  }

  /** The source has changed. What is shown stays, faded, until `refresh`. */
  outdate(why: string): void {
    if (!this.isOpen) return;
    this.recorder.stop();
    [this.opening, this.isOutdated] = [undefined, true];
    this.state.node.classList.add('stale');
    this.state.node.inert = true;
    this.bar.show(undefined);
    this.editor.showStep();
    this.say(why);
  }

  /** Records the same invocation again, and looks for the same place. */
  refresh(): void {
    if (!this.isOpen || !this.isOutdated || this.opening) return;
    const { moment, bookmark } = this;
    if (moment) this.load({ subject: { globalId: moment.recording.trace.globalId }, bookmark });
    else this.close();
  }

  private async load(opening: Opening): Promise<void> {
    this.opening = opening;
    this.say('Recording…', 'busy');
    const recording = await this.recorder.record(opening.subject).catch((failure: Error) => failure);
    if (this.opening !== opening) return;
    if (recording instanceof Error) return this.say(`Cannot step: ${recording.message}.`, 'bad');
    const { steps, writingStep, globalId } = recording.trace;
    if (steps.length === 0) return this.say(`Invocation ${idText(globalId)} ran no line.`, 'bad');
    const timeline = new Timeline(steps);
    const { line, bookmark, reason = '' } = opening;
    const step = bookmark ? timeline.locate(bookmark) : ((line ? timeline.find(line, -1) : writingStep) ?? 0);
    // The editor must not scroll away from someone who is typing in it.
    const reveals = !(this.isOutdated && this.editor.view.hasFocus);
    this.isOutdated = false;
    this.state.node.classList.remove('stale');
    this.state.node.inert = false;
    const isFirstOfMany = line !== undefined && timeline.find(line, step) !== timeline.find(line, -1);
    this.show(
      { recording, timeline, step },
      reveals,
      isFirstOfMany ? `${reason} This is the first of several steps on its line.` : reason,
    );
  }

  private show(moment: Moment, reveals = true, message = ''): void {
    const { recording, timeline, step } = moment;
    this.moment = moment;
    this.bar.show(moment);
    this.state.show(moment);
    const [line, ...callers] = timeline.framesAt(step).map((frame) => timeline.steps[frame].line ?? 0);
    this.editor.showStep({ line, callers, neverRun: recording.neverRun, runByOthers: recording.runByOthers });
    if (reveals) this.editor.reveal(line);
    const isAtCut = recording.trace.isCut && step === timeline.steps.length - 1;
    this.say(isAtCut ? 'The invocation went on, past the limit of a trace.' : message);
    this.spoken.textContent = document.activeElement === this.bar.slider ? '' : this.bar.slider.ariaValueText;
  }

  private goTo(step: number | undefined): void {
    if (this.current && step !== undefined) this.show({ ...this.current, step });
  }

  private move(move: Move): void {
    this.goTo(this.current?.timeline.move(this.current.step, move));
  }

  private goToLine(line: number, direction: 1 | -1 = 1): void {
    if (!this.current) return;
    const { recording, timeline, step } = this.current;
    const found = timeline.find(line, step, direction);
    if (found === undefined) this.say(whyNoStepOn(line, recording), 'bad');
    else this.goTo(found);
  }
}

function whyNoStepOn(line: number, { neverRun, runByOthers, trace }: Recording): string {
  if (neverRun.includes(line)) return `No invocation ran line ${line}.`;
  if (runByOthers.includes(line)) return `Only other invocations ran line ${line}.`;
  if (trace.lines?.some((each) => each.line === line)) return `Line ${line} ran only in steps that are left out.`;
  return `Line ${line} has no code that runs.`;
}
