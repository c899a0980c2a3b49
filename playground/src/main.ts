// Starts the page, and handles the ways in and out of it: examples, files, links and drafts.
import { notify, setUpSourceBar, setUpTabs, setUpTheme } from './chrome.js';
import { byId, element, fill } from './dom.js';
import { DraftList } from './panels/drafts.js';
import { Drafts } from './state/drafts.js';
import { GALLERY, isOwn } from './state/gallery.js';
import { fragmentOf, sessionOf } from './state/link.js';
import { isRewrite, rewritten } from './state/rewrite.js';
import { BLANK, haveSameText, type Session } from './state/session.js';
import { ALL_TABS, THIS_TAB } from './state/storage.js';
import { Store } from './state/store.js';
import { Workbench } from './workbench.js';

const ALL_KEYS = Object.keys(BLANK) as (keyof Session)[];

const drafts = new Drafts(ALL_TABS, THIS_TAB);
const store = new Store(drafts.resume() ?? GALLERY[0].session);
const draftList = new DraftList(drafts, (session) => openSession(session, 'the draft'));
const workbench = new Workbench(store, {
  onEdit: edit,
  onPaste: (text) => openFiles([new File([text], '')]),
});
/** The last session with any text that was replaced. */
let previous: Session | undefined;
let wasUnsaved = false;

function showSafety(): void {
  draftList.showSafety();
  if (drafts.hasUnsaved && !wasUnsaved) {
    const text = "Your text is not saved: the browser's storage is full or turned off. Download it before you leave.";
    notify(text, 'bad', { label: 'Drafts', act: () => draftList.show() });
  }
  wasUnsaved = drafts.hasUnsaved;
}

/** Every replacement of the text comes through here, and leaves the old one among the drafts. */
function replaceSession(session: Session): void {
  if (store.session.source.trim() !== '') previous = store.session;
  drafts.close(store.session);
  workbench.startOver();
  // The store tells nobody of a session that equals the last.
  drafts.save(session);
  store.update(session);
  showSafety();
}

function openSession(session: Session, what: string): void {
  const before = store.session;
  if (isOwn(before) && !haveSameText(before, session)) {
    const undo = { label: 'Undo', act: () => openSession(before, 'your earlier text') };
    notify(`Opened ${what}. What you had is in Drafts.`, 'good', undo);
  } else fill(byId('notices'));
  replaceSession(session);
}

function edit(source: string, removed: number): void {
  const before = store.session;
  if (isRewrite(before.source, removed)) {
    const others = [...drafts.list(), ...GALLERY].map(({ session }) => session);
    replaceSession(rewritten(before, source, [previous ?? before, ...others]));
  } else store.update({ source });
}

/** A session that keeps only how the user likes the output shown. */
function fresh(start: Partial<Session>): Session {
  const { dialect, optimize, target, tab } = store.session;
  return { ...BLANK, dialect, optimize, target, tab, ...start };
}

function startBlank(): void {
  openSession(fresh({ language: store.session.language === 'wgsl' ? 'wgsl' : 'glsl' }), 'a blank page');
  workbench.editor.view.focus();
}

/** Each becomes a draft, and the last stays in the editor. A picture becomes the kernel's input. */
async function openFiles(files: readonly File[]): Promise<void> {
  const failures: string[] = [];
  for (const file of files) {
    if (file.type.startsWith('image/')) {
      await workbench.form.usePicture(file);
      continue;
    }
    const what = file.name || 'the pasted text';
    try {
      const opened = await workbench.compiler.call('open', file);
      const isKernelSource = opened.language !== 'spirv' && opened.stage === 'compute';
      openSession(fresh(isKernelSource ? opened : { ...opened, tab: 'spirv' }), what);
    } catch (failure) {
      failures.push(`Cannot open ${what}: ${(failure as Error).message}.`);
    }
  }
  if (failures.length > 0) notify(failures.join(' '), 'bad');
}

/** A link's kernel waits for Run, since its author may be anyone. */
async function openLink(): Promise<void> {
  const { hash } = location;
  if (hash === '') return;
  try {
    openSession(await sessionOf(hash), 'the link');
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

function run(): void {
  store.update({ tab: 'run' });
  byId('panel-run').scrollTop = 0;
  // On a phone the results are below the editor.
  byId('tabs').scrollIntoView({ block: 'start' });
  workbench.run();
}

function setUpRunning(): void {
  const runOrStop = (): void => (workbench.isRunning ? workbench.reset('Stopped.') : run());
  // The second click of a double click would undo the first.
  byId('run').onclick = ({ detail }) => detail === 2 || runOrStop();
  addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || event.isComposing || byId<HTMLDialogElement>('drafts').open) return;
    const isInForm = (event.target as Element).matches('#inputs input');
    const action = event.ctrlKey || event.metaKey ? runOrStop : isInForm ? run : undefined;
    if (!action) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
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
    openSession({ ...session, dialect, optimize, tab: hasBug ? 'run' : tab }, 'the example');
    if (hasBug) workbench.reset('Can you see the bug? Run shows it.');
    else workbench.run();
  };
  // With other inputs it is no longer the example, and can be chosen again.
  store.show(['source', 'inputs'], (shown) => {
    select.value = `${GALLERY.findIndex(({ session }) => haveSameText(session, shown))}`;
  });
}

function setUpFiles(): void {
  const picker = byId<HTMLInputElement>('file');
  byId('open').onclick = () => picker.click();
  picker.onchange = () => {
    openFiles([...(picker.files ?? [])]);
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
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    openFiles(files);
  });
}

function setUpDrafts(): void {
  store.onChange(ALL_KEYS, (session) => {
    drafts.save(session);
    showSafety();
    // The address would otherwise bring an older state back at the next reload.
    if (location.hash) history.replaceState(null, '', location.pathname + location.search);
  });
  addEventListener('storage', () => {
    drafts.reconcile(store.session);
    showSafety();
  });
  addEventListener('beforeunload', (event) => {
    // Another tab may have deleted this one's draft.
    if (drafts.openKey) drafts.save(store.session);
    if (drafts.hasUnsaved) event.preventDefault();
  });
  showSafety();
}

setUpTheme();
setUpTabs(store);
setUpSourceBar(store);
setUpGallery();
setUpFiles();
setUpDrafts();
setUpRunning();
byId('new').onclick = startBlank;
byId('share').onclick = share;
addEventListener('hashchange', openLink);
if (location.hash) openLink();
else if (store.session === GALLERY[0].session) workbench.run();
