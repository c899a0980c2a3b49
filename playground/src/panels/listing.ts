import { standardKeymap } from '@codemirror/commands';
import { searchKeymap } from '@codemirror/search';
import { EditorState } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap } from '@codemirror/view';
import { segments, toggle } from '../controls.js';
import { button, download, element, fill, placeholder } from '../dom.js';
import { highlighting, LANGUAGES } from '../editor/languages.js';
import { lit, pointing, reveal } from '../editor/lines.js';
import type { Store } from '../state/store.js';
import type { Analysis } from '../work/analyse.js';

export class ListingPanel {
  private readonly view: EditorView;
  private readonly code = element('div', 'code');
  private readonly empty = placeholder('The SPIR-V appears here once the source has no errors.');
  private readonly save = button('Download', () => download(this.spirv as Uint32Array<ArrayBuffer>, 'shader.spv'));
  private origins: readonly number[] = [];
  private spirv: Uint32Array | undefined;

  /** `onPoint` gets the source line of the instruction that the user points at. */
  constructor(parent: HTMLElement, store: Store, onPoint: (line: number) => void) {
    const dialects = segments(store, 'dialect', 'Dialect', [
      ['spirv-tools', 'SPIRV-Tools'],
      ['glslang', 'glslang'],
    ]);
    const optimise = toggle(store, 'optimize', 'Optimise', 'Show the module after the optimiser');
    this.save.title = 'Save this module as a .spv file';
    fill(parent, element('div', 'bar', dialects, optimise, element('span', 'gap'), this.save), this.empty, this.code);
    this.view = new EditorView({
      parent: this.code,
      extensions: [
        [EditorState.readOnly.of(true), highlightSpecialChars(), highlighting, LANGUAGES.spirv, lit.extension],
        keymap.of([...standardKeymap, ...searchKeymap]),
        pointing((line) => onPoint(this.origins[line - 1] ?? 0)),
        EditorView.contentAttributes.of({ 'aria-label': 'SPIR-V listing', inputmode: 'none' }),
      ],
    });
  }

  /** While the source has errors, the last listing stays, faded. */
  show({ listing, spirv }: Analysis): void {
    const { view } = this;
    this.spirv = spirv;
    this.origins = listing?.origins ?? [];
    this.save.disabled = !spirv;
    this.code.classList.toggle('stale', !listing);
    if (listing) {
      const { scrollTop } = view.scrollDOM;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: listing.text } });
      view.scrollDOM.scrollTop = scrollTop;
    }
    this.code.hidden = view.state.doc.length === 0;
    this.empty.hidden = !this.code.hidden;
  }

  /** Forgets the last listing, which is of another text. */
  clear(): void {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length } });
    this.show({ diagnostics: [], buildMs: 0 });
  }

  light(sourceLine: number, shouldScroll: boolean): void {
    const lines = this.origins.flatMap((origin, i) => (origin > 0 && origin === sourceLine ? [i + 1] : []));
    lit.set(this.view, lines);
    if (shouldScroll) reveal(this.view, lines);
  }
}
