// Starts the page, and handles the ways in and out of it: examples, files, links and the saved draft.
import { notify, setUpSourceBar, setUpTabs, setUpTheme } from './chrome.js';
import { byId, element, fill } from './dom.js';
import { GALLERY } from './state/gallery.js';
import { fragmentOf, sessionOf } from './state/link.js';
import { BLANK, type Session } from './state/session.js';
import { remember, Store, savedDraft } from './state/store.js';
import { Workbench } from './workbench.js';

const ALL_KEYS = Object.keys(BLANK) as (keyof Session)[];

const store = new Store(savedDraft() ?? GALLERY[0].session);
const workbench = new Workbench(store, (text) => openFile(new File([text], ''), 'the pasted text'));

const exampleIndex = ({ source }: Session): number => GALLERY.findIndex(({ session }) => session.source === source);

/** The user's own work can be had back. */
function replaceSession(session: Session, what: string): void {
  const before = store.session;
  workbench.reset();
  store.update(session);
  if (exampleIndex(before) < 0 && before.source.trim() !== '' && before.source !== session.source)
    notify(`Opened ${what}.`, 'good', { label: 'Undo', act: () => replaceSession(before, 'your earlier work') });
  else fill(byId('notices'));
}

async function openFile(file: File, what = file.name): Promise<void> {
  try {
    const opened = await workbench.compiler.call('open', file);
    const { dialect, optimize, target, view } = store.session;
    replaceSession({ ...BLANK, dialect, optimize, target, view, ...opened }, what);
  } catch (failure) {
    notify(`Cannot open ${what}: ${(failure as Error).message}.`, 'bad');
  }
}

/** A link's kernel waits for Run, since its author may be anyone. */
async function openLink(): Promise<void> {
  const { hash } = location;
  if (hash === '') return;
  try {
    replaceSession(await sessionOf(hash), 'the link');
    history.replaceState(null, '', hash);
  } catch (failure) {
    notify(`Cannot open this link: ${(failure as Error).message}. The editor is as you left it.`, 'bad');
  }
}

async function share(): Promise<void> {
  try {
    history.replaceState(null, '', await fragmentOf(store.session));
  } catch (failure) {
    return notify(`Cannot share this: ${(failure as Error).message}.`, 'bad');
  }
  try {
    await navigator.clipboard.writeText(location.href);
    notify('Link copied. It holds the source and every setting.', 'good');
  } catch {
    notify('The link is in the address bar. It holds the source and every setting.', 'good');
  }
}

function runOrStop(): void {
  if (workbench.isRunning) {
    workbench.reset('Stopped.');
    return;
  }
  store.update({ tab: 'run' });
  byId('panel-run').scrollTop = 0;
  // On a phone the results are below the editor.
  byId('tabs').scrollIntoView({ block: 'start' });
  workbench.run();
}

function setUpGallery(): void {
  const select = byId<HTMLSelectElement>('examples');
  const group = (label: string, hasBug: boolean): HTMLElement =>
    element(
      'optgroup',
      { label },
      ...GALLERY.flatMap((example, i) => (example.hasBug === hasBug ? [new Option(example.title, `${i}`)] : [])),
    );
  fill(
    select,
    element('option', { value: '-1', disabled: true }, 'Examples'),
    group('Features', false),
    group('Find the bug', true),
  );
  select.onchange = () => {
    const { session, hasBug } = GALLERY[Number(select.value)];
    const { dialect, optimize, tab } = store.session;
    replaceSession({ ...session, dialect, optimize, tab: hasBug ? 'run' : tab }, 'the example');
    if (hasBug) workbench.reset('Can you see the bug? Run shows it.');
    else workbench.run();
  };
  store.show(['source'], (session) => {
    select.value = `${exampleIndex(session)}`;
  });
}

function setUpFiles(): void {
  const picker = byId<HTMLInputElement>('file');
  byId('open').onclick = () => picker.click();
  picker.onchange = () => {
    if (picker.files?.[0]) openFile(picker.files[0]);
    picker.value = '';
  };
  addEventListener('dragover', (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    document.body.classList.add('dropping');
  });
  addEventListener('dragleave', () => document.body.classList.remove('dropping'));
  addEventListener('drop', (event) => {
    document.body.classList.remove('dropping');
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    openFile(file);
  });
}

function setUpDraft(): void {
  store.onChange(ALL_KEYS, (session) => {
    remember('draft', JSON.stringify(session));
    // The address would otherwise bring an older state back at the next reload.
    if (location.hash) history.replaceState(null, '', location.pathname + location.search);
  });
}

setUpTheme();
setUpTabs(store);
setUpSourceBar(store);
setUpGallery();
setUpFiles();
setUpDraft();
byId('share').onclick = share;
byId('run').onclick = runOrStop;
addEventListener('keydown', (event) => {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  if (!event.repeat) runOrStop();
});
addEventListener('hashchange', openLink);
if (location.hash) openLink();
else if (store.session === GALLERY[0].session) workbench.run();
