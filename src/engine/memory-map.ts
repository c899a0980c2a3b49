// What the generated code and the host agree on.

/** A browser has this only on a page that is cross-origin isolated. */
export const canShareMemory = (): boolean => typeof SharedArrayBuffer === 'function';

export const PAGE_BYTES = 65_536;
export const MOST_PAGES = 65_536;

/** The memory starts with a vector for each mask of four lanes, all ones where a bit is set. So address 0 reads zero. */
export const MASKS_ADDRESS = 0;
/** A vector load may touch bytes this far from those of its valid lanes, so the memory has as much spare at each end. */
export const LOAD_WINDOW = 0x1_0000;
/** The largest constant that an access adds to its address. */
export const MOST_OFFSET = 0x2_0000;
/** A load that must not happen reads zeros from here, plus its offset. */
export const ZEROS_ADDRESS: number = LOAD_WINDOW;
export const RESERVED_BYTES: number = 2 * LOAD_WINDOW + MOST_OFFSET;

export const enum Frame {
  /** A frame starts and ends with spare bytes. Stores that must not happen go to the first. */
  Margin = 64,
  /** Of all that is in it: a cache line, which no vector should straddle. */
  Alignment = 64,
}

/** The first words of a dispatch's table. A span is two words: an address and a size in bytes. */
export const enum Table {
  GroupCounts = 0,
  /** A span of `Entry`. A buffer's number is its index here, and the high word of its device address. */
  Entries = 12,
  /** A span of buffer numbers. */
  Heap = 20,
  /** A span whose first word counts the bytes that records have taken after it. */
  Log = 28,
  /** A kernel sets this word when an access leaves its buffer. Otherwise it may set the frame's, within its margin. */
  HasStrayed = 36,
  /** Where in the frame the invocations' own words start, and how many bytes each invocation has. */
  Locals = 40,
  /** A screen sets a word here for each kind of fault that it suspects. */
  Suspicions = 48,
  /** How far the screen's record of a granule's reader is from that of its writer. It is zero if nothing reads. */
  Readers = 56,
  /** A span like `Heap`. */
  SamplerHeap = 64,
  /** The address of a list of `Marks`, by buffer number, for a kernel that marks its footprint. */
  Marks = 72,
  /** Three words that a kernel may add to its workgroup's id. */
  BaseGroup = 80,
  End = 96,
}

export const enum Entry {
  Address = 0,
  Size = 4,
  /** For a tensor: the address of its sizes, one word for each dimension. For an image or a sampler: its record's. */
  Shape = 8,
  /** Not zero if a checked run must follow the accesses to it. A screen finds its records at this address. */
  CanRace = 12,
  Bytes = 16,
}

/** The addresses of a buffer's maps, or zeros. */
export const enum Marks {
  Reads = 0,
  Writes = 4,
  Bytes = 8,
}

/** A probe leaves each argument in a row of the mailbox, with a word for each lane. */
export const enum Mailbox {
  RowBytes = 32,
}

/** A descriptor is a buffer's number. */
export const DESCRIPTOR_BYTES = 4;
