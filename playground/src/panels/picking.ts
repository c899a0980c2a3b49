/** Lets the user choose one of many cells with a click, or with the arrow keys and Enter. They are one stop for Tab. */
export function makePickable(
  parent: HTMLElement,
  cells: readonly HTMLElement[],
  first: number,
  pick: (index: number) => void,
): void {
  let current = first;
  const indexOf = ({ target }: Event): number => cells.findIndex((cell) => cell.contains(target as Node));
  const focus = (index: number): void => {
    if (!cells[index]) return;
    cells[current].tabIndex = -1;
    current = index;
    cells[index].tabIndex = 0;
    cells[index].focus();
  };
  for (const [i, cell] of cells.entries()) cell.tabIndex = i === first ? 0 : -1;
  parent.onclick = (event) => {
    focus(indexOf(event));
    if (indexOf(event) >= 0) pick(current);
  };
  parent.onkeydown = (event) => {
    const at = indexOf(event);
    if (at < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    const secondRow = cells.findIndex(({ offsetTop }) => offsetTop !== cells[0].offsetTop);
    const width = secondRow < 0 ? cells.length : secondRow;
    const moves = { ArrowLeft: at - 1, ArrowRight: at + 1, ArrowUp: at - width, ArrowDown: at + width };
    const to = { ...moves, Home: 0, End: cells.length - 1 }[event.key];
    if (to !== undefined) focus(to);
    else if (event.key === 'Enter' || event.key === ' ') pick(at);
    else return;
    event.preventDefault();
  };
}
