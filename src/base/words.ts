/** "1 argument", "2 arguments". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Swapping two neighbours counts as one edit. It gives up at `most`, as most candidates are far. */
function editDistance(a: string, b: string, most: number): number {
  let above: number[] = [];
  let row: number[] = [];
  for (let j = 0; j <= b.length; j++) row.push(j);
  for (let i = 1; i <= a.length; i++) {
    const next = [i];
    for (let j = 1; j <= b.length; j++) {
      next.push(Math.min(row[j] + 1, next[j - 1] + 1, row[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1)));
      if (i > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) next[j] = Math.min(next[j], above[j - 2] + 1);
    }
    if (Math.min(...next) >= most) return most;
    above = row;
    row = next;
  }
  return row[b.length];
}

const LONGEST_SUGGESTION = 64;
const MOST_CANDIDATES = 5000;

/** "; did you mean 'x'?" for the candidate nearest to a misspelt word, or nothing if none is near. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  if (word.length > LONGEST_SUGGESTION) return '';
  let best = '';
  let distance = Math.min(2, Math.floor(word.length / 3)) + 1;
  let budget = MOST_CANDIDATES;
  for (const candidate of candidates) {
    if (budget-- === 0) break;
    if (candidate === word || Math.abs(candidate.length - word.length) >= distance) continue;
    const edits = editDistance(word.toLowerCase(), candidate.toLowerCase(), distance);
    if (edits < distance) [best, distance] = [candidate, edits];
  }
  return best && `; did you mean '${best}'?`;
}

/** `a, b or c` */
export function listed(items: readonly string[]): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} or ${items.at(-1)}`;
}
