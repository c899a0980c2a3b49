// A checked dispatch climbs a ladder of kernels, each slower and more exact than the last, and stops at the first that
// can give a verdict. Every rung starts from the same bytes, so the verdict and the results are those of the top one.

export const enum Stage {
  /** On all threads, with no call out of the kernel. It can only say that nothing is wrong, or what it suspects. */
  Screen,
  /** Follows undefined values everywhere, and describes each fault. It still only screens for races. */
  Values,
  /** Also follows every access that could race. */
  Races,
  /** Takes the reads that raced in the run before for undefined, to see whether they matter. */
  RacingReads,
  /** No rung of the ladder. It follows values for the sake of a trace, and reports no fault. */
  Inspection,
}

/** What a screen has seen. Each has a word in the table, from `Table.Suspicions`. */
export const enum Suspicion {
  Value,
  Race,
}
