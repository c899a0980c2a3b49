// Which bytes one dispatch has really read and written, for a host that looks for missing barriers between dispatches.
//
// Each buffer gets two maps as long as itself, one for reads and one for writes. Beside an access, the kernel stores
// the number of its instruction at the same offset in the map. Threads need no atomics for that, as any of the numbers
// will do, and a contiguous access stays a vector.
import type { Diagnostic } from '../../../base/diagnostics.js';
import { Locator, type Position } from '../origins.js';
import type { Checks } from './checker.js';
import type { MarkedSite } from './findings.js';

/** The mark of the instructions that a kernel has beyond what a byte can number. Zero is no access. */
export const UNKNOWN_SITE = 255;

export interface Touched {
  /** In the engine's memory. */
  readonly start: number;
  /** The first and the last are not zero. */
  readonly marks: Uint8Array;
  readonly isWrite: boolean;
}

/** The place of an access, and a note for each call that led there. */
export interface Access {
  readonly place: Omit<Diagnostic, 'severity' | 'message'>;
  readonly calls: readonly Diagnostic[];
  readonly positions: readonly Position[];
}

/** Placing a site reads the whole module, and a loop of dispatches has the same fault again and again. */
const located = /* @__PURE__ */ new WeakMap<MarkedSite, Access>();

/** It is empty until its dispatch has ended, and stays so if there was no room for the maps. */
export class Footprint {
  readonly touched: Touched[] = [];
  private kernel: { readonly spirv: Uint32Array; readonly checks: Checks } | undefined;

  fill(spirv: Uint32Array, checks: Checks, touched: readonly Touched[]): void {
    this.kernel = { spirv, checks };
    this.touched.push(...touched);
  }

  siteOf(mark: number, isWrite: boolean): MarkedSite | undefined {
    return this.kernel?.checks.markedSites[Number(isWrite)][mark - 1];
  }

  locate(site: MarkedSite): Access {
    const known = located.get(site);
    if (known) return known;
    const { spirv, checks } = this.kernel as NonNullable<typeof this.kernel>;
    const locator = new Locator(spirv, checks.origins);
    const { origin } = site;
    const access = {
      place: locator.place(origin, site),
      calls: locator.calls(origin),
      positions: locator.positions(origin),
    };
    located.set(site, access);
    return access;
  }
}
