// The frame around the panels: notices, the theme, the tabs and the source's settings.
import { STAGES } from '../../src/compiler/options.js';
import { TARGETS, type TargetEnv } from '../../src/spirv/target.js';
import { menu, segments } from './controls.js';
import { button, byId, element, fill } from './dom.js';
import { LANGUAGE_NAMES, stageName, targetName } from './state/names.js';
import type { Session } from './state/session.js';
import { ALL_TABS } from './state/storage.js';
import type { Store } from './state/store.js';

const TABS = ['spirv', 'wgsl', 'reflection', 'run'] as const;
const NOTICE_MS = 8000;

/** It replaces the last one. Good news goes away by itself, unless the user is at it. */
export function notify(text: string, tone: 'good' | 'bad', action?: { label: string; act(): void }): void {
  const close = (): void => notice.remove();
  const act = (): void => {
    close();
    action?.act();
  };
  const dismiss = element('button', { type: 'button', className: 'icon', ariaLabel: 'Dismiss', onclick: close }, '×');
  const notice = element(
    'div',
    `notice ${tone}`,
    element('span', {}, text),
    action && button(action.label, act),
    dismiss,
  );
  fill(byId('notices'), notice);
  if (tone === 'good') setTimeout(() => notice.matches(':hover, :focus-within') || close(), NOTICE_MS);
}

/** The system's, until the user chooses the other. */
export function setUpTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const control = byId('theme');
  let chosen = ALL_TABS.get('theme');
  const isDark = (): boolean => (chosen ? chosen === 'dark' : system.matches);
  const apply = (): void => {
    document.documentElement.dataset.theme = isDark() ? 'dark' : 'light';
    control.ariaPressed = `${isDark()}`;
  };
  control.onclick = () => {
    chosen = isDark() !== system.matches ? '' : isDark() ? 'light' : 'dark';
    ALL_TABS.set('theme', chosen);
    apply();
  };
  system.onchange = apply;
  apply();
}

export function setUpTabs(store: Store): void {
  for (const tab of TABS) byId(`tab-${tab}`).onclick = () => store.update({ tab });
  byId('tabs').onkeydown = (event) => {
    const at = TABS.indexOf(store.session.tab);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    store.update({ tab: TABS.at(to % TABS.length) });
    byId(`tab-${store.session.tab}`).focus();
  };
  // So that a keyboard can scroll it.
  byId('panel-reflection').tabIndex = 0;
  store.show(['tab'], (session) => {
    for (const tab of TABS) {
      const isShown = tab === session.tab;
      Object.assign(byId(`tab-${tab}`), { ariaSelected: `${isShown}`, tabIndex: isShown ? 0 : -1 });
      byId(`panel-${tab}`).hidden = !isShown;
    }
  });
}

export function setUpSourceBar(store: Store): void {
  const languages = segments(
    store,
    'language',
    'Language',
    Object.entries(LANGUAGE_NAMES) as [Session['language'], string][],
  );
  const stages = menu(
    store,
    'stage',
    'Stage',
    STAGES.map((stage) => [stage, stageName(stage)]),
  );
  const targets = menu(
    store,
    'target',
    'Target',
    Object.keys(TARGETS).map((target) => [target as TargetEnv, targetName(target)]),
  );
  store.show(['language'], ({ language }) => {
    stages.hidden = language !== 'glsl';
  });
  fill(byId('source-bar'), languages, element('div', 'menus', stages, targets));
}
