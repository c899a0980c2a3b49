// What native code and its host agree on.
//
// A kernel keeps nothing on the stack. What is not in its registers is in a context, one for each thread, which lies
// outside the memory that kernels can address. So it can return to the host in the middle of a workgroup, to have a
// probe answered or to let other work run, and go on from there when it is called again.

/** Offsets in a context. */
export const enum Context {
  /** The address of the engine's memory. */
  Memory = 0,
  /** The address at which the next call goes on. It is 0 for a call that starts. */
  Resume = 8,
  /** A word for each `Parameter`. */
  Parameters = 16,
  /** The probe, its first invocation and its mask. */
  Report = 32,
  /** Room for two vectors, within one instruction of the IR. */
  Scratch = 64,
  Slots = 192,
}

export const CONTEXT_ALIGNMENT = 64;

/** What a call returns. */
export const enum Status {
  Done,
  Polling,
  Reporting,
}
