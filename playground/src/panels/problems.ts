import type { Diagnostic } from '../../../src/base/diagnostics.js';
import { element } from '../dom.js';

const MOST_SHOWN = 100;

/** Items of a list. One that has a place is a button that leads there. */
export function problemItems(diagnostics: readonly Diagnostic[], goTo: (place: Diagnostic) => void): HTMLElement[] {
  const row = (diagnostic: Diagnostic): HTMLElement => {
    const { severity, message, line } = diagnostic;
    const parts = [element('span', `severity ${severity}`, severity), element('span', 'message', message)];
    if (line === undefined) return element('div', 'problem', ...parts);
    const properties = { type: 'button', className: 'problem', onclick: () => goTo(diagnostic) } as const;
    return element('button', properties, ...parts, element('span', 'place', `line ${line}`));
  };
  const hidden = diagnostics.length - MOST_SHOWN;
  const shown = diagnostics.slice(0, MOST_SHOWN);
  if (hidden > 0) shown.push({ severity: 'note', message: `and ${hidden} more` });
  return shown.map((diagnostic) => element('li', {}, row(diagnostic), ...(diagnostic.notes ?? []).map(row)));
}
