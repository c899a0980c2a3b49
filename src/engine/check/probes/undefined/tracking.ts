// Undefined values are followed as Memcheck and MemorySanitizer follow them. The engine gives such a value some number,
// and a shadow beside it says that the number cannot be trusted. Computing with it is no fault: kernels work on padding
// and throw the result away. The fault is to let it decide something that outlasts the kernel or steers it.
//
// The lowering marks where such a value begins, its source, and where it would matter, its use. `check/undefined` then
// adds the shadows between the two. A shadow's origin is a word with a bit for each source that it draws on, so a sum of
// three stray reads blames all three. A source gets its bit when it first happens in a dispatch. Past 32, sources share
// bits, and a use may then blame one too many.
import { Code } from '../../../ir/codes.js';
import { Repr, type Value } from '../../../ir/nodes.js';
import type { Checker } from '../../run/checker.js';
import type { Entry, Party, Spot } from '../../run/findings.js';
import type { FindingKind } from '../../run/kinds.js';
import type { Probes } from '../probes.js';

export interface Source {
  readonly kind: FindingKind;
  readonly spot: Spot;
  /** Of the note that shows it. A source without one is a warning in its own right, which a use turns into an error. */
  readonly message?: string;
}

/** The sources that have happened in one dispatch. */
class Ledger {
  /** A race from the run before stands for its reads. */
  private readonly sources: (Source | Entry)[] = [];
  private readonly entries = new Map<Source, Entry>();

  constructor(private readonly run: Checker) {}

  bitFor(source: Source | Entry): number {
    if (!this.sources.includes(source)) this.sources.push(source);
    return 1 << this.sources.indexOf(source);
  }

  blame(origin: number, at: Spot, use: () => Party): void {
    for (const [i, source] of this.sources.entries()) {
      if (((origin >>> i) & 1) === 0) continue;
      if ('parties' in source) this.run.racingReads?.harmless.delete(source);
      else if (source.message === undefined) this.raiseWarning(source, at, use);
      else this.reportUse(source, source.message, at, use);
    }
  }

  private raiseWarning({ kind, spot }: Source, at: Spot, use: () => Party): void {
    const known = this.run.findings.find(kind, spot);
    if (known?.severity === 'warning') Object.assign(known, { severity: 'error', use: use() });
    else if (known?.use && !known.standIns.has(at.origin)) known.standIns.set(at.origin, { ...known, use: use() });
  }

  /** One source is one finding, at its first use. */
  private reportUse(source: Source, message: string, at: Spot, use: () => Party): void {
    const parties = (party: Party): [Party, Party] => [party, { spot: source.spot, agent: party.agent, message }];
    const known = this.entries.get(source);
    if (!known) {
      this.entries.set(source, this.run.findings.add(source.kind, ...parties(use())));
      return;
    }
    known.count++;
    const standIn = known.standIns.get(at.origin);
    if (standIn) standIn.count++;
    else known.standIns.set(at.origin, { ...known, parties: parties(use()), count: 1 });
  }
}

const ledgers = /* @__PURE__ */ new WeakMap<Checker, Ledger>();

function ledgerOf(run: Checker): Ledger {
  if (!ledgers.has(run)) ledgers.set(run, new Ledger(run));
  return ledgers.get(run) as Ledger;
}

export const originOfRaces = (run: Checker, races: readonly Entry[]): number =>
  races.reduce((origin, race) => origin | ledgerOf(run).bitFor(race), 0);

/** Each source has a word in the table for its bit. The copies of one instruction share it. */
const cells = (): Map<string, [source: Source, at: number]> => new Map();

function originFor(p: Probes, condition: Value, given: Source): Value {
  const { b, plan } = p.l;
  // An inspection blames nobody.
  if (p.isInspection) return b.i32(1);
  const known = p.l.memo(cells);
  const key = `${given.kind} ${given.spot.origin} ${given.message}`;
  if (!known.has(key)) known.set(key, [given, plan.zeroInTable()]);
  const [source, at] = known.get(key) as [Source, number];
  // The copy is the probe's subject, so that the probe goes if no shadow reads the word.
  const address = b.unary(Code.Copy, b.add(b.table, at));
  const read = (): Value => b.load(Repr.I32, b.at(address));
  const assignBit = (run: Checker): void => {
    run.words[run.word(0) >>> 2] = ledgerOf(run).bitFor(source);
  };
  p.add(b.and(condition, b.eq(read(), 0)), [address], assignBit, address);
  return read();
}

/** A value that is undefined where the condition holds. A screen does not follow it, but suspects it if it is used. */
export function undefinedIf(p: Probes, condition: Value, value: Value, source: Source, most?: number): Value {
  if (condition.is(0)) return value;
  if (!p.isScreen) return p.l.b.markUndefined(value, condition, originFor(p, condition, source), most);
  p.suspectValue(condition, value);
  return value;
}

/** A value that is always undefined. Even a screen follows it, as it usually just waits to be replaced. */
export function poison(p: Probes, zero: Value, most: number, source: Source): Value {
  const { b } = p.l;
  const always = b.bool(true);
  return b.markUndefined(zero, always, p.isScreen ? b.i32(1) : originFor(p, always, source), most);
}

export const isPoison = ({ code, args }: Value): boolean =>
  code === Code.Undefined && args[0].isConstant && args[1].is(1);

export interface Use {
  readonly spot: Spot;
  /** Where it happens, if not always. */
  readonly condition?: Value;
  /** They follow the origin, so the first is argument 1. */
  readonly args?: readonly Value[];
  /** The use counts only if this value is needed. */
  readonly subject?: Value;
  readonly describe: (who: string, run: Checker) => string;
}

export function requireDefined(p: Probes, value: Value, { spot, condition, args = [], subject, describe }: Use): void {
  if (value.isConstant) return;
  const report = (run: Checker, invocation: number): void =>
    ledgerOf(run).blame(run.word(0), spot, () => {
      const agent = run.agent(invocation);
      return { spot, agent, message: describe(agent.name, run) };
    });
  p.observe(value, condition ?? p.l.b.bool(true), args, report, subject);
}
