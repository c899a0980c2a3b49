// The list of drafts, and the line that says whether the text is safe.
import { counted } from '../../../src/base/words.js';
import { button, byId, download, element, fill, placeholder } from '../dom.js';
import type { Draft, Drafts } from '../state/drafts.js';
import { LANGUAGE_NAMES, titleOf } from '../state/names.js';
import { fileNameOf } from '../state/recognise.js';
import type { Session } from '../state/session.js';

function aboutOf({ session, savedAt }: Draft): string {
  const lines = counted(session.source.trimEnd().split('\n').length, 'line');
  const when = savedAt > 0 && new Date(savedAt).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  return [LANGUAGE_NAMES[session.language], lines, when].filter(Boolean).join(' · ');
}

export class DraftList {
  private readonly dialog = byId<HTMLDialogElement>('drafts');

  constructor(
    private readonly drafts: Drafts,
    private readonly onOpen: (session: Session) => void,
  ) {
    byId('show-drafts').onclick = () => this.show();
    byId('close-drafts').onclick = () => this.dialog.close();
    // Only the backdrop is the dialog itself.
    this.dialog.onclick = ({ target }) => target !== this.dialog || this.dialog.close();
  }

  show(): void {
    const rows = this.drafts.list().map((draft) => this.fillRow(element('li'), draft));
    const none = 'No drafts yet. What you type or open is kept here.';
    fill(byId('draft-list'), rows.length > 0 ? element('ul', {}, ...rows) : placeholder(none));
    this.dialog.showModal();
  }

  showSafety(): void {
    const { hasUnsaved, openKey } = this.drafts;
    byId('saved').textContent = hasUnsaved ? 'Not saved' : openKey ? 'Saved in Drafts' : '';
    byId('saved').classList.toggle('bad', hasUnsaved);
    byId('unsaved').hidden = !hasUnsaved;
  }

  private fillRow(row: HTMLElement, draft: Draft): HTMLElement {
    const { session, key } = draft;
    const isOpen = key === this.drafts.openKey;
    const onclick = (): void => {
      this.dialog.close();
      if (!isOpen) this.onOpen(session);
    };
    const summary = [element('code', {}, titleOf(session.source)), element('small', {}, aboutOf(draft))];
    fill(
      row,
      element('button', { type: 'button', className: 'draft', onclick }, ...summary),
      button('Download', () => download(session.source, fileNameOf(session))),
      isOpen ? element('span', 'badge', 'In editor') : button('Delete', () => this.remove(row, draft)),
    );
    return row;
  }

  private remove(row: HTMLElement, draft: Draft): void {
    const removed = this.drafts.remove(draft);
    const undo = button('Undo', () => {
      this.fillRow(row, this.drafts.putBack(removed)).querySelector('button')?.focus();
      this.showSafety();
    });
    fill(row, element('small', 'draft', 'Deleted.'), undo);
    undo.focus();
    this.showSafety();
  }
}
