import { defaultKeymap, history, historyKeymap, isolateHistory } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import { lintKeymap, type Diagnostic as Mark, setDiagnostics } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
import { Compartment, type Text } from '@codemirror/state';
import { type BlockInfo, EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { type Diagnostic, isError } from '../../../src/base/diagnostics.js';
import { isCall } from '../../../src/engine/check/origins.js';
import { isWholeListing, languageOf } from '../state/recognise.js';
import type { Store } from '../state/store.js';
import { highlighting, LANGUAGES } from './languages.js';
import { lineMarks, lit, pointing, reveal } from './lines.js';

export interface EditorEvents {
  /** The user has changed the text, and taken `removed` characters out of it. */
  onEdit(source: string, removed: number): void;
  onPoint(line: number): void;
  /** The text is a whole module, or a shader in another language, and should replace what is in the editor. */
  onPaste(text: string): void;
}

const faulty = lineMarks('line-faulty');
const doubtful = lineMarks('line-doubtful');
const STEP_MARKS = {
  line: lineMarks('line-stepped'),
  callers: lineMarks('line-calling'),
  neverRun: lineMarks('line-never-run'),
  runByOthers: lineMarks('line-run-by-others'),
};

interface StepLines {
  readonly line: number;
  readonly callers: readonly number[];
  readonly neverRun: readonly number[];
  readonly runByOthers: readonly number[];
}

/** Without a column, it is the line's text. */
function rangeOf(doc: Text, { line, column, excerpt }: Diagnostic): { from: number; to: number } | undefined {
  if (line === undefined || line < 1 || line > doc.lines) return undefined;
  const { from, to, text } = doc.line(line);
  if (column === undefined) return { from: to - text.trimStart().length, to };
  const start = Math.min(from + column - 1, to);
  return { from: start, to: Math.min(start + (excerpt?.length ?? 1), to) };
}

/** The other access of a race counts as much as the race. A call only leads to it. */
const withNotes = (finding: Diagnostic): Diagnostic[] => [
  finding,
  ...(finding.notes ?? []).map((note) => (isCall(note) ? note : { ...note, severity: finding.severity })),
];

export class SourceEditor {
  readonly view: EditorView;
  /** The user has clicked the number of a line, perhaps with Shift. */
  onLineNumber: ((line: number, hasShift: boolean) => void) | undefined;
  /** The editor evens out line endings, so the session's text may come back changed, though nobody edited it. */
  private isShowing = false;

  constructor(parent: HTMLElement, store: Store, events: EditorEvents) {
    const language = new Compartment();
    const click = ({ state }: EditorView, { from }: BlockInfo, event: Event): boolean => {
      this.onLineNumber?.(state.doc.lineAt(from).number, (event as MouseEvent).shiftKey);
      return false;
    };
    this.view = new EditorView({
      parent,
      doc: store.session.source,
      extensions: [
        lineNumbers({ domEventHandlers: { click } }),
        [history(), bracketMatching(), highlightSpecialChars(), EditorView.lineWrapping],
        [highlighting, language.of([]), lit.extension, faulty.extension, doubtful.extension, pointing(events.onPoint)],
        Object.values(STEP_MARKS).map(({ extension }) => extension),
        placeholder('Type or paste a shader here, or drop a file on the page.'),
        // Tab is left to move the focus, and Ctrl+Enter to run.
        keymap.of([
          ...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'),
          ...historyKeymap,
          ...searchKeymap,
          ...lintKeymap,
        ]),
        EditorView.contentAttributes.of({ 'aria-label': 'Source' }),
        EditorView.updateListener.of(({ docChanged, state, changes }) => {
          const source = docChanged ? state.doc.toString() : store.session.source;
          if (source === store.session.source || this.isShowing) return;
          let removed = 0;
          changes.iterChangedRanges((from, to) => {
            removed += to - from;
          });
          events.onEdit(source, removed);
        }),
        EditorView.domEventHandlers({
          paste({ clipboardData }, { state }) {
            const text = clipboardData?.getData('text/plain') ?? '';
            const { from, to } = state.selection.main;
            const own = store.session.language;
            const opens = isWholeListing(text) || (to - from === state.doc.length && (languageOf(text) ?? own) !== own);
            if (opens) events.onPaste(text);
            return opens;
          },
          // The page opens a dropped file, where the editor would insert its bytes.
          drop: ({ dataTransfer }) => Boolean(dataTransfer?.files.length),
        }),
      ],
    });
    store.show(['language'], (session) =>
      this.view.dispatch({ effects: language.reconfigure(LANGUAGES[session.language]) }),
    );
    store.onChange(['source'], ({ source }) => {
      const { doc } = this.view.state;
      if (source === doc.toString()) return;
      const changes = { from: 0, to: doc.length, insert: source };
      this.isShowing = true;
      this.view.dispatch({ changes, selection: { anchor: 0 }, annotations: isolateHistory.of('full') });
      this.isShowing = false;
      this.view.scrollDOM.scrollTop = 0;
    });
  }

  /** A finding also colours its lines. */
  mark(diagnostics: readonly Diagnostic[], findings: readonly Diagnostic[]): void {
    const { view } = this;
    const places = findings.flatMap(withNotes);
    const marks = [...diagnostics, ...places].flatMap((diagnostic): Mark[] => {
      const range = rangeOf(view.state.doc, diagnostic);
      const severity = diagnostic.severity === 'note' ? 'info' : diagnostic.severity;
      return range ? [{ ...range, severity, message: diagnostic.message }] : [];
    });
    view.dispatch(setDiagnostics(view.state, marks));
    const errors = places.filter(isError).map(({ line = 0 }) => line);
    const warnings = places.filter(({ severity }) => severity === 'warning').map(({ line = 0 }) => line);
    faulty.set(view, errors);
    doubtful.set(
      view,
      warnings.filter((line) => !errors.includes(line)),
    );
    reveal(view, errors.length > 0 ? errors : warnings);
  }

  get caretLine(): number {
    const { doc, selection } = this.view.state;
    return doc.lineAt(selection.main.head).number;
  }

  /** Without lines, it takes the marks of stepping away. */
  showStep(lines?: StepLines): void {
    for (const [key, marks] of Object.entries(STEP_MARKS))
      marks.set(this.view, [lines?.[key as keyof StepLines] ?? []].flat());
  }

  reveal(line: number): void {
    const { doc } = this.view.state;
    if (line >= 1 && line <= doc.lines)
      this.view.dispatch({ effects: EditorView.scrollIntoView(doc.line(line).from, { yMargin: 40 }) });
  }

  goTo(diagnostic: Diagnostic): void {
    const range = rangeOf(this.view.state.doc, diagnostic);
    if (range)
      this.view.dispatch({
        selection: { anchor: range.from },
        effects: EditorView.scrollIntoView(range.from, { y: 'center' }),
      });
    this.view.focus();
  }
}
