import { standardKeymap } from '@codemirror/commands';
import { searchKeymap } from '@codemirror/search';
import { EditorState } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import type { Diagnostic, ToWgslResult } from '../../../src/index.js';
import { button, download, element, fill, placeholder } from '../dom.js';
import { highlighting, LANGUAGES } from '../editor/languages.js';
import { problemItems } from './problems.js';

/** The module as WGSL, or why it cannot be that. */
export class WgslPanel {
  private readonly view: EditorView;
  private readonly code = element('div', 'code');
  private readonly problems = element('ul', 'problems');
  private readonly needs = element('span', 'gap');
  private readonly empty = placeholder('The WGSL appears here once the source has no errors.');
  private readonly save = button('Download', () => download(this.view.state.doc.toString(), 'shader.wgsl'));

  constructor(
    parent: HTMLElement,
    private readonly goTo: (place: Diagnostic) => void,
  ) {
    this.save.title = 'Save this text as a .wgsl file';
    fill(parent, element('div', 'bar', this.needs, this.save), this.problems, this.empty, this.code);
    this.view = new EditorView({
      parent: this.code,
      extensions: [
        [EditorState.readOnly.of(true), lineNumbers(), highlighting, LANGUAGES.wgsl],
        keymap.of([...standardKeymap, ...searchKeymap]),
        EditorView.contentAttributes.of({ 'aria-label': 'WGSL output', inputmode: 'none' }),
      ],
    });
  }

  show(translation: ToWgslResult | undefined): void {
    const { view } = this;
    const { wgsl = '', features = [], diagnostics = [] } = translation ?? {};
    const { scrollTop } = view.scrollDOM;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: wgsl } });
    view.scrollDOM.scrollTop = scrollTop;
    fill(this.problems, ...problemItems(diagnostics, this.goTo));
    this.needs.textContent = features.length > 0 ? `Needs ${features.join(', ')}` : '';
    this.save.disabled = this.code.hidden = wgsl === '';
    this.empty.hidden = translation !== undefined;
  }
}
