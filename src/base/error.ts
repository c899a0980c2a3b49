/** Thrown for a wrong call, or for bytes that cannot be decoded. A mistake in a shader is a diagnostic instead. */
export class SpvkitError extends Error {
  override readonly name = 'SpvkitError';
}
