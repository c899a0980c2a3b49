// The page is built from nodes and never from markup, so a shader's text and names stay text.
type Child = Node | string | false | undefined;
type Tags = HTMLElementTagNameMap;
type Properties<Tag extends keyof Tags> = Partial<Omit<Tags[Tag], 'innerHTML' | 'outerHTML' | 'style'>>;

const present = (children: readonly Child[]): (Node | string)[] =>
  children.filter((child) => child !== false && child !== undefined);

/** A string in place of the properties is the class. */
export function element<Tag extends keyof Tags>(
  tag: Tag,
  properties: string | Properties<Tag> = {},
  ...children: Child[]
): Tags[Tag] {
  const node = document.createElement(tag);
  Object.assign(node, typeof properties === 'string' ? { className: properties } : properties);
  node.append(...present(children));
  return node;
}

export const fill = (node: Element, ...children: Child[]): void => node.replaceChildren(...present(children));

export const byId = <Kind extends HTMLElement>(id: string): Kind => document.getElementById(id) as Kind;

export const button = (text: string, onclick: () => void): HTMLButtonElement =>
  element('button', { type: 'button', onclick }, text);

export const placeholder = (text: string): HTMLElement => element('p', 'placeholder', text);

export function download(content: BlobPart, fileName: string): void {
  const href = URL.createObjectURL(new Blob([content]));
  element('a', { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}

export const milliseconds = (ms: number): string =>
  ms < 0.1 ? 'under 0.1 ms' : ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`;

export function table(
  className: string,
  headings: readonly string[],
  rows: readonly (readonly Child[])[],
): HTMLElement {
  const head = element('tr', {}, ...headings.map((heading) => element('th', { scope: 'col' }, heading)));
  const body = rows.map((row) => element('tr', {}, ...row.map((cell) => element('td', {}, cell))));
  return element('table', className, element('thead', {}, head), element('tbody', {}, ...body));
}
