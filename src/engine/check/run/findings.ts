// Collects what a checked run finds, and gives each finding its place in the source or the module.
import { type Diagnostic, isError } from '../../../base/diagnostics.js';
import { Limit } from '../../../base/limits.js';
import type { Locator, Mention } from '../origins.js';
import type { FindingKind } from './kinds.js';
import { isIgnoredByComment, type Suppression } from './suppressions.js';

export interface Finding extends Diagnostic {
  /** The note of a race, which shows the other access, has only the two ids below. */
  kind?: FindingKind;
  /** How many accesses or operations on these lines were at fault. */
  count?: number;
  /** The local id of the first invocation at fault. */
  invocation?: number[];
  workgroup?: number[];
  notes?: Finding[];
}

/** An instruction with the calls that led to it, and what to underline in its line. */
export interface Spot extends Mention {
  readonly origin: number;
}

/** An access that leaves its mark in a footprint. */
export interface MarkedSite extends Spot {
  readonly isAtomic: boolean;
  /** Whether it passes the caches that workgroups do not share. */
  readonly isCoherent: boolean;
}

export interface Agent {
  readonly name: string;
  readonly invocation: number[];
  readonly workgroup: number[];
}

export interface Party {
  readonly spot: Spot;
  readonly agent: Agent;
  readonly message: string;
}

export interface Entry {
  readonly kind: FindingKind;
  readonly parties: readonly Party[];
  readonly advice: string | undefined;
  /** An error can change the result on a conforming device. A warning becomes one if its value is found to matter. */
  severity: 'error' | 'warning';
  /** Where that value was used. */
  use: Party | undefined;
  /** The same finding at each later use, by that use's origin. One takes its place if only this use is silenced. */
  readonly standIns: Map<number, Entry>;
  count: number;
}

/** What the caller has said of findings. */
export interface Policy {
  readonly suppressions: readonly Suppression[];
  readonly warningsAsErrors: boolean;
}

export interface Verdict {
  findings: Finding[];
  /** How many more findings a comment or a suppression has silenced. */
  silenced: number;
}

/** More than a kernel can have. */
const ORIGINS = 2 ** 26;
const keyOf = (spot: Spot, other?: Spot): number => spot.origin + ORIGINS * (other?.origin ?? 0);

export class Findings {
  private readonly entries: Entry[] = [];
  private readonly known = new Map<FindingKind, Map<number, Entry>>();

  get hasAny(): boolean {
    return this.entries.length > 0;
  }

  find(kind: FindingKind, spot: Spot, other?: Spot): Entry | undefined {
    return this.known.get(kind)?.get(keyOf(spot, other));
  }

  /** Counts a finding that has been added before, and gives it. */
  repeats(kind: FindingKind, spot: Spot, other?: Spot): Entry | undefined {
    const entry = this.find(kind, spot, other);
    if (entry) entry.count++;
    return entry;
  }

  add(kind: FindingKind, party: Party, other?: Party, advice?: string): Entry {
    const parties = other ? [party, other] : [party];
    const entry: Entry = { kind, parties, advice, severity: 'error', use: undefined, standIns: new Map(), count: 1 };
    this.entries.push(entry);
    this.known.set(kind, (this.known.get(kind) ?? new Map()).set(keyOf(party.spot, other?.spot), entry));
    return entry;
  }

  /** Findings of one kind about one variable on the same lines become one. Errors come before warnings. */
  collapse(makeLocator: () => Locator, { suppressions, warningsAsErrors }: Policy): Verdict {
    const { entries } = this;
    if (entries.length === 0) return { findings: [], silenced: 0 };
    const locator = makeLocator();
    // A read that comes too early finds nothing written. The race says it better.
    const racing = new Set(
      entries
        .filter(isError)
        .flatMap(({ kind, parties }) => (kind === 'race' ? parties.map(({ spot }) => spot.origin) : [])),
    );
    const silencers = [isIgnoredByComment, ...suppressions];
    const isHeard = (entry: Entry): boolean =>
      !partiesOf(entry)
        .flatMap(({ spot }) => locator.positions(spot.origin))
        .some((position) => silencers.some((silences) => silences(entry.kind, position)));
    const standIns = entries
      .filter((entry) => entry.standIns.size > 0 && !isHeard(entry))
      .flatMap((entry) => [...entry.standIns.values()].find(isHeard) ?? []);
    const byLines = new Map<string, Entry>();
    for (const entry of [...entries, ...standIns]) {
      const { kind, parties, count } = entry;
      if (warningsAsErrors) entry.severity = 'error';
      if (kind === 'uninitialised' && racing.has((parties.at(-1) as Party).spot.origin)) continue;
      const lines = parties.map(({ spot }) => locator.lineOf(spot.origin)).sort();
      const names = parties.map(({ spot }) => spot.name).sort();
      const key = [kind, entry.severity, standIns.includes(entry), ...names, ...lines].join('\n');
      const first = byLines.get(key);
      if (first) first.count += count;
      else byLines.set(key, entry);
    }
    const sorted = [...byLines.values()].filter(isHeard).sort((x, y) => Number(isError(y)) - Number(isError(x)));
    const findings = sorted.slice(0, Limit.Diagnostics).map((entry) => describe(entry, locator));
    const leftOut = sorted.at(Limit.Diagnostics);
    if (leftOut) findings.push({ severity: leftOut.severity, message: `stopped after ${Limit.Diagnostics} findings` });
    return { findings, silenced: byLines.size - sorted.length };
  }
}

const partiesOf = ({ parties, use }: Entry): readonly Party[] => (use ? [...parties, use] : parties);

/** A note at its place, and one at each call that led there. */
export function describeParty({ spot, agent: { invocation, workgroup }, message }: Party, locator: Locator): Finding[] {
  return [
    { severity: 'note', message, ...locator.place(spot.origin, spot), invocation, workgroup },
    ...locator.calls(spot.origin),
  ];
}

function describe(entry: Entry, locator: Locator): Finding {
  const { kind, severity, advice, count } = entry;
  const [finding, ...notes] = partiesOf(entry).flatMap((party) => describeParty(party, locator));
  if (advice) notes.push({ severity: 'note', message: advice });
  if (count > 1) finding.message += ` (${count} times)`;
  return { ...finding, severity, kind, count, ...(notes.length > 0 && { notes }) };
}
