// The operations of the kernel IR, and one table of their properties. No pass depends on the order of this enum.

/** An operation without `U` is signed on integers. */
// biome-ignore format: a table
export const enum Code {
  Constant, Parameter, Invocation, Subgroup, Variable,
  Add, Sub, Mul, MulHighU, Div, DivU, Rem, RemU, And, Or, Xor, Not, Shl, Shr, ShrU, Clz, Ctz, Popcount,
  Eq, Ne, Lt, LtU, Le, LeU, Min, Max, MinU, MaxU,
  Neg, Abs, Sqrt, Floor, Ceil, Trunc, Nearest, Fma, MulAdd,
  Select, Copy, Unclamped, Bitcast, Convert, ConvertU, ConvertInRange, DecodeHalf, EncodeHalf, RoundHalf,
  Bits, Expand, Splat, Pack, Lane, Shuffle,
  LoadFixed, Load, LoadSplat, LoadQuads, Gather, Prefetch, Store, StoreQuad, Scatter, Atomic, MatrixProduct,
  Ballot, Publish, Sync, Undefined, Chosen, Observe, Report, Mark, Poll, Set, Spill, Reload,
  Block, Loop, If, Once, ForEach, Exit,
}

export const enum Trait {
  /** It stands in no region, and is only ever an operand. */
  Leaf = 1 << 0,
  /** Its result follows from its operands alone, so equal ones can be shared. */
  Pure = 1 << 1,
  /** It is also safe on any operands, so it can run where it was not asked for. */
  Speculable = 1 << 2,
  /** It must run even if nothing uses its result, and no load may move past it. */
  Effect = 1 << 3,
  Commutes = 1 << 4,
  Compares = 1 << 5,
  /** Its first operand is an address, and it has an `access`. */
  Accesses = 1 << 6,
  Region = 1 << 7,
}

/** The forms that a kernel takes on its way to a target. */
export const enum Form {
  /** What one invocation does. */
  Invocation = 1 << 0,
  /** What a workgroup does: every branch is uniform, and lanes are chosen by masks. */
  Workgroup = 1 << 1,
  /** What a processor does: every value is a scalar or a vector, and every operation is one that the target has. */
  Machine = 1 << 2,
  Portable = Invocation | Workgroup,
  Masked = Workgroup | Machine,
  Any = Invocation | Workgroup | Machine,
}

/** For an operation whose number of operands depends on the form or on the kernel. */
export const VARIADIC = -1;

const SAFE = Trait.Pure | Trait.Speculable;
const SYMMETRIC = SAFE | Trait.Commutes;
const TEST = SAFE | Trait.Compares;
const WRITE = Trait.Effect | Trait.Accesses;

// biome-ignore format: a table
const ROWS: Readonly<Record<Code, readonly [name: string, operands: number, traits: number, forms: Form]>> = {
  [Code.Constant]: ['constant', 0, Trait.Leaf, Form.Any],
  [Code.Parameter]: ['parameter', 0, Trait.Leaf, Form.Any],
  // The local invocation index, and that of the subgroup's first invocation.
  [Code.Invocation]: ['invocation', 0, Trait.Leaf, Form.Portable],
  [Code.Subgroup]: ['subgroup', 0, Trait.Leaf, Form.Portable],
  [Code.Variable]: ['variable', 0, Trait.Leaf, Form.Any],

  [Code.Add]: ['add', 2, SYMMETRIC, Form.Any],
  [Code.Sub]: ['sub', 2, SAFE, Form.Any],
  [Code.Mul]: ['mul', 2, SYMMETRIC, Form.Any],
  // The upper word of a product of words.
  [Code.MulHighU]: ['mul_high_u', 2, SYMMETRIC, Form.Machine],
  // An integer's divisor must not be zero, nor make the quotient overflow.
  [Code.Div]: ['div', 2, Trait.Pure, Form.Any],
  [Code.DivU]: ['div_u', 2, Trait.Pure, Form.Any],
  [Code.Rem]: ['rem', 2, Trait.Pure, Form.Any],
  [Code.RemU]: ['rem_u', 2, Trait.Pure, Form.Any],
  [Code.And]: ['and', 2, SYMMETRIC, Form.Any],
  [Code.Or]: ['or', 2, SYMMETRIC, Form.Any],
  [Code.Xor]: ['xor', 2, SYMMETRIC, Form.Any],
  [Code.Not]: ['not', 1, SAFE, Form.Any],
  // The count wraps at the width.
  [Code.Shl]: ['shl', 2, SAFE, Form.Any],
  [Code.Shr]: ['shr', 2, SAFE, Form.Any],
  [Code.ShrU]: ['shr_u', 2, SAFE, Form.Any],
  [Code.Clz]: ['clz', 1, SAFE, Form.Any],
  [Code.Ctz]: ['ctz', 1, SAFE, Form.Any],
  [Code.Popcount]: ['popcount', 1, SAFE, Form.Any],

  [Code.Eq]: ['eq', 2, TEST | Trait.Commutes, Form.Any],
  [Code.Ne]: ['ne', 2, TEST | Trait.Commutes, Form.Any],
  [Code.Lt]: ['lt', 2, TEST, Form.Any],
  [Code.LtU]: ['lt_u', 2, TEST, Form.Any],
  [Code.Le]: ['le', 2, TEST, Form.Any],
  [Code.LeU]: ['le_u', 2, TEST, Form.Any],
  // The second operand if it is less (or greater) than the first, else the first. So on floats the order matters.
  [Code.Min]: ['min', 2, SAFE, Form.Any],
  [Code.Max]: ['max', 2, SAFE, Form.Any],
  [Code.MinU]: ['min_u', 2, SYMMETRIC, Form.Any],
  [Code.MaxU]: ['max_u', 2, SYMMETRIC, Form.Any],

  [Code.Neg]: ['neg', 1, SAFE, Form.Any],
  [Code.Abs]: ['abs', 1, SAFE, Form.Any],
  [Code.Sqrt]: ['sqrt', 1, SAFE, Form.Any],
  [Code.Floor]: ['floor', 1, SAFE, Form.Any],
  [Code.Ceil]: ['ceil', 1, SAFE, Form.Any],
  [Code.Trunc]: ['trunc', 1, SAFE, Form.Any],
  [Code.Nearest]: ['nearest', 1, SAFE, Form.Any],
  // `x * y + z` on f32 with one rounding; and the same where the product is exact, so that a target need not fuse it.
  [Code.Fma]: ['fma', 3, SAFE, Form.Any],
  [Code.MulAdd]: ['mul_add', 3, SAFE, Form.Any],

  [Code.Select]: ['select', 3, SAFE, Form.Any],
  [Code.Copy]: ['copy', 1, SAFE, Form.Any],
  // An index and its greatest value. It is the index on the quick path of an access, and their minimum on the cold one.
  [Code.Unclamped]: ['unclamped', 2, SAFE, Form.Portable],
  [Code.Bitcast]: ['bitcast', 1, SAFE, Form.Any],
  // From any number to any other. A float saturates at an integer's limits, or for the third gives the least integer.
  [Code.Convert]: ['convert', 1, SAFE, Form.Any],
  [Code.ConvertU]: ['convert_u', 1, SAFE, Form.Any],
  [Code.ConvertInRange]: ['convert_in_range', 1, SAFE, Form.Machine],
  // From the bits of an f16 to its value, and back; and the f16 that is nearest to an f32.
  [Code.DecodeHalf]: ['decode_half', 1, SAFE, Form.Any],
  [Code.EncodeHalf]: ['encode_half', 1, SAFE, Form.Any],
  [Code.RoundHalf]: ['round_half', 1, SAFE, Form.Any],

  // From a condition to a mask, which is a scalar with a bit for each lane, and back.
  [Code.Bits]: ['bits', 1, SAFE, Form.Masked],
  [Code.Expand]: ['expand', 1, SAFE, Form.Masked],
  // A vector from one scalar, or from one for each lane; and the scalar in lane `index`.
  [Code.Splat]: ['splat', 1, SAFE, Form.Machine],
  [Code.Pack]: ['pack', VARIADIC, SAFE, Form.Machine],
  [Code.Lane]: ['lane', 1, SAFE, Form.Machine],
  // A quad is four neighbouring lanes. `pattern` gives each lane one of its quad's: 0 to 3 of x, or 4 to 7 of y.
  [Code.Shuffle]: ['shuffle', 2, SAFE, Form.Machine],

  // An address and a guard, without which the result is zero. A workgroup adds the mask, and a machine has neither.
  [Code.Load]: ['load', VARIADIC, Trait.Accesses, Form.Any],
  // The same from memory that no invocation writes.
  [Code.LoadFixed]: ['load_fixed', VARIADIC, Trait.Pure | Trait.Accesses, Form.Any],
  [Code.LoadSplat]: ['load_splat', 1, Trait.Accesses, Form.Machine],
  // Four numbers in a row for each quad, from its own address plus its entry in `pattern`.
  [Code.LoadQuads]: ['load_quads', VARIADIC, Trait.Accesses, Form.Machine],
  // A word for each lane, from a vector of addresses, where a vector of conditions holds.
  [Code.Gather]: ['gather', 2, Trait.Accesses, Form.Machine],
  // A hint that an address will be read. It never faults.
  [Code.Prefetch]: ['prefetch', 1, WRITE, Form.Machine],
  // An address, a guard and a value, and in a workgroup the mask. A machine has an address and a scalar or a vector.
  [Code.Store]: ['store', VARIADIC, WRITE, Form.Any],
  // An address, and a vector of whose quad `index` the first `bytes` go there.
  [Code.StoreQuad]: ['store_quad', 2, WRITE, Form.Machine],
  // Vectors of addresses and of values, and a mask. The lanes store in order.
  [Code.Scatter]: ['scatter', 3, WRITE, Form.Machine],
  // Like a store, with the expected value after the new one. It gives what was there before.
  [Code.Atomic]: ['atomic', VARIADIC, WRITE, Form.Any],
  // The addresses of the result, the two factors and the addend: rows of words in the frame, as `product` describes.
  [Code.MatrixProduct]: ['matrix_product', 4, Trait.Effect, Form.Portable],

  // Word `index` of the subgroup's ballot.
  [Code.Ballot]: ['ballot', 1, 0, Form.Invocation],
  // Every lane stores to its element of an array in the frame: the value if it is active, else a filler.
  [Code.Publish]: ['publish', 2, Trait.Effect, Form.Invocation],
  // `width` invocations finish what comes before, and only then go on.
  [Code.Sync]: ['sync', 0, Trait.Effect, Form.Portable],
  // For the checker, which replaces these three before any pass runs. A value, where it is undefined, and its origin there.
  [Code.Undefined]: ['undefined', 3, 0, Form.Invocation],
  // Its first operand, which is also undefined where the second is.
  [Code.Chosen]: ['chosen', 2, 0, Form.Invocation],
  // Becomes a report for the lanes in which its first operand is undefined and its second holds.
  [Code.Observe]: ['observe', VARIADIC, Trait.Effect, Form.Invocation],
  // Calls probe `index` for the lanes of its last operand, with the others in the mailbox.
  [Code.Report]: ['report', VARIADIC, Trait.Effect, Form.Any],
  // Sets byte `index` of the frame if its operand holds in any lane.
  [Code.Mark]: ['mark', 1, Trait.Effect, Form.Portable],
  // Lets the host end or pause the kernel.
  [Code.Poll]: ['poll', 0, Trait.Effect, Form.Machine],
  [Code.Set]: ['set', 1, 0, Form.Any],
  // To and from the record that a group of lanes keeps in the frame.
  [Code.Spill]: ['spill', 1, Trait.Effect, Form.Workgroup],
  [Code.Reload]: ['reload', 0, 0, Form.Workgroup],

  [Code.Block]: ['block', 0, Trait.Region, Form.Any],
  [Code.Loop]: ['loop', 0, Trait.Region, Form.Any],
  [Code.If]: ['if', 1, Trait.Region, Form.Any],
  // Runs once for `width` invocations, so everything in it must be uniform. It falls off its end.
  [Code.Once]: ['once', 0, Trait.Region, Form.Portable],
  // Runs for each `step` invocations of its `width`.
  [Code.ForEach]: ['for_each', 0, Trait.Region, Form.Workgroup],
  [Code.Exit]: ['exit', 0, 0, Form.Any],
};

const TRAITS = /* @__PURE__ */ Uint8Array.from(/* @__PURE__ */ Object.values(ROWS), ([, , traits]) => traits);

export const has = (code: Code, trait: Trait): boolean => (TRAITS[code] & trait) !== 0;
export const nameOf = (code: Code): string => ROWS[code][0];
export const operandCount = (code: Code): number => ROWS[code][1];
export const formsOf = (code: Code): Form => ROWS[code][3];

export const isShift = (code: Code): boolean => code === Code.Shl || code === Code.Shr || code === Code.ShrU;
export const isLoad = (code: Code): boolean => code === Code.Load || code === Code.LoadFixed;

export const isDivision = (code: Code): boolean =>
  code === Code.Div || code === Code.DivU || code === Code.Rem || code === Code.RemU;

/** For each ordering of integers: the one that holds, with its operands swapped, just where it fails. */
export const OPPOSITES: Readonly<Partial<Record<Code, Code>>> = {
  [Code.Lt]: Code.Le,
  [Code.Le]: Code.Lt,
  [Code.LtU]: Code.LeU,
  [Code.LeU]: Code.LtU,
};
