// Whole lines that stand out, and the line that the user points at.
import { type Extension, StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view';

export interface LineMarks {
  readonly extension: Extension;
  /** Replaces the marks. An edit clears them. */
  set(view: EditorView, lines: readonly number[]): void;
}

export function lineMarks(className: string): LineMarks {
  const mark = Decoration.line({ class: className });
  const replace = StateEffect.define<DecorationSet>();
  const extension = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (marks, { effects, docChanged }) =>
      effects.find((effect) => effect.is(replace))?.value ?? (docChanged ? Decoration.none : marks),
    provide: (field) => EditorView.decorations.from(field),
  });
  const set = (view: EditorView, lines: readonly number[]): void => {
    const { doc } = view.state;
    const ranges = [...new Set(lines)]
      .filter((line) => line >= 1 && line <= doc.lines)
      .map((line) => mark.range(doc.line(line).from));
    view.dispatch({ effects: replace.of(Decoration.set(ranges, true)) });
  };
  return { extension, set };
}

export const lit = lineMarks('line-lit');

/** Follows the mouse, and the caret for a keyboard or a finger. 0 is no line. */
export function pointing(onPoint: (line: number) => void): Extension {
  let last = 0;
  const point = (line: number): void => {
    // An editor may not be changed from inside its own update.
    if (line !== last) queueMicrotask(() => onPoint(line));
    last = line;
  };
  const caretLine = ({ state }: EditorView): number => state.doc.lineAt(state.selection.main.head).number;
  return [
    EditorView.domEventObservers({
      mousemove: ({ clientY }, view) =>
        point(view.state.doc.lineAt(view.lineBlockAtHeight(clientY - view.documentTop).from).number),
      mouseleave: (_, view) => point(view.hasFocus ? caretLine(view) : 0),
    }),
    EditorView.updateListener.of(({ selectionSet, view }) => selectionSet && view.hasFocus && point(caretLine(view))),
  ];
}

/** Scrolls the editor alone, never the page, and only if none of the lines can be seen. */
export function reveal(view: EditorView, lines: readonly number[]): void {
  const { scrollDOM, state } = view;
  const tops = lines
    .filter((line) => line >= 1 && line <= state.doc.lines)
    .map((line) => view.lineBlockAt(state.doc.line(line).from).top);
  const { scrollTop, clientHeight } = scrollDOM;
  if (
    tops.length > 0 &&
    !tops.some((top) => top >= scrollTop && top < scrollTop + clientHeight - 2 * view.defaultLineHeight)
  )
    scrollDOM.scrollTop = tops[0] - clientHeight / 3;
}
