/** Taken as the module loads, so that the fake timers of a test cannot hold up a dispatch. */
const schedule = /* @__PURE__ */ (() => globalThis.setImmediate ?? globalThis.setTimeout)();

/** Gives the event loop a turn. */
export const nextTurn = (): Promise<void> => new Promise((resume) => schedule(() => resume()));
