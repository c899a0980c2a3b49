// The errors that a program sees, and the faults that lead to them.
import { choice } from './idl.js';

/** Unwinds the validation of one call. Its message is the rest of a sentence that starts with the call's name. */
export class Fault {
  constructor(
    readonly message: string,
    readonly filter: GPUErrorFilter = 'validation',
  ) {}
}

/** Rules are written `if (broken) fail(...)`, so that a message is built only when it is needed. */
export function fail(message: string): never {
  throw new Fault(message);
}

/** Runs some rules, and gives the first that is broken. */
export function faultOf(rules: () => void): Fault | undefined {
  try {
    rules();
    return undefined;
  } catch (thrown) {
    if (thrown instanceof Fault) return thrown;
    throw thrown;
  }
}

export function checkMultiple(value: number, unit: number, name: string): void {
  if (value % unit !== 0) fail(`${name} must be a multiple of ${unit}, not ${value}`);
}

export function noRendering(call: string): never {
  throw new DOMException(`${call}: rendering is not supported; spvkit runs compute work only`, 'NotSupportedError');
}

export abstract class GPUError implements globalThis.GPUError {
  constructor(readonly message: string) {}
}

export class GPUValidationError extends GPUError implements globalThis.GPUValidationError {
  declare readonly __brand: 'GPUValidationError';
}

export class GPUOutOfMemoryError extends GPUError implements globalThis.GPUOutOfMemoryError {
  declare readonly __brand: 'GPUOutOfMemoryError';
}

export class GPUInternalError extends GPUError implements globalThis.GPUInternalError {
  declare readonly __brand: 'GPUInternalError';
}

export const ERROR_CLASSES = {
  validation: GPUValidationError,
  'out-of-memory': GPUOutOfMemoryError,
  internal: GPUInternalError,
} satisfies Record<GPUErrorFilter, unknown>;

export class GPUPipelineError extends DOMException implements globalThis.GPUPipelineError {
  declare readonly __brand: 'GPUPipelineError';
  readonly reason: GPUPipelineErrorReason;

  constructor(message: string | undefined, options: GPUPipelineErrorInit) {
    super(message, 'GPUPipelineError');
    this.reason = choice(options.reason, ['validation', 'internal'], 'reason');
  }
}

export class GPUUncapturedErrorEvent extends Event implements globalThis.GPUUncapturedErrorEvent {
  declare readonly __brand: 'GPUUncapturedErrorEvent';
  readonly error: GPUError;

  constructor(type: string, options: GPUUncapturedErrorEventInit) {
    super(type, options as object);
    if (!(options.error instanceof GPUError)) throw new TypeError("'error' must be a GPUError");
    this.error = options.error;
  }
}

export class GPUDeviceLostInfo implements globalThis.GPUDeviceLostInfo {
  declare readonly __brand: 'GPUDeviceLostInfo';

  constructor(
    readonly reason: GPUDeviceLostReason,
    readonly message: string,
  ) {}
}

/** Runs the rules for one binding, whose number then leads a fault's message. */
export function atBinding<Result>(binding: number, rules: () => Result): Result {
  try {
    return rules();
  } catch (thrown) {
    throw thrown instanceof Fault ? new Fault(`at binding ${binding}, ${thrown.message}`, thrown.filter) : thrown;
  }
}
