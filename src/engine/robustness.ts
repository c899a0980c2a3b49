/** The accesses that a device keeps inside their resources, so that straying is no fault. A set of these is their sum. */
export const enum Robust {
  None = 0,
  /** With storage texel buffers. */
  StorageBuffers = 1,
  /** With uniform texel buffers. */
  UniformBuffers = 2,
  Images = 4,
  /** Loads and stores of cooperative matrices, if their buffer is robust too. */
  Matrices = 8,
  All = 15,
}
