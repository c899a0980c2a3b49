// The line under the editor that offers a way on: the right setting for the text, or a kernel to start from.
import { button, element, fill } from '../dom.js';
import { STARTERS } from '../state/gallery.js';
import { LANGUAGE_NAMES, stageName, targetName } from '../state/names.js';
import type { Session } from '../state/session.js';
import type { Store } from '../state/store.js';
import type { Advice } from '../work/advice.js';

function wordsFor({ language, stage, target }: Advice, now: Session): [text: string, action: string] {
  if (language) {
    const name = LANGUAGE_NAMES[language];
    return [
      `This looks like ${name}, but the language is set to ${LANGUAGE_NAMES[now.language]}.`,
      `Switch to ${name}`,
    ];
  }
  if (stage) {
    const name = stageName(stage);
    return [`This looks like the ${name} stage, but the stage is set to ${stageName(now.stage)}.`, `Switch to ${name}`];
  }
  const name = targetName(target ?? now.target);
  return [`This needs ${name}, but the target is set to ${targetName(now.target)}.`, `Switch to ${name}`];
}

export function showAdvice(parent: HTMLElement, store: Store, advice: Advice | undefined): void {
  const offer = (text: string, action: string, change: Partial<Session>): void =>
    fill(
      parent,
      element('span', {}, text),
      button(action, () => store.update(change)),
    );
  const { source, language } = store.session;
  if (advice) offer(...wordsFor(advice, store.session), advice);
  else if (source.trim() === '' && language !== 'spirv')
    offer('Not sure how to begin?', 'Start with a small kernel', { source: STARTERS[language], stage: 'compute' });
  else fill(parent);
}
