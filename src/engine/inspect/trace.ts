// What one invocation did, as data.

/** A number that is undefined is null. A matrix is a list of columns, and a cooperative matrix a list of rows. */
export type TracedData =
  number | bigint | boolean | null | readonly TracedData[] | { readonly [member: string]: TracedData };

/** One of an invocation's own. All its values have the same object, which tells it from others of that name. */
export interface TracedVariable {
  name: string;
  type: string;
  /** Whether it is outside any function. */
  isGlobal: boolean;
  /** Its value before anything is written, with null for each number. */
  unset: TracedData;
}

export interface TracedValue {
  /** With the indices that it had, as in `tile[3].x`. */
  name: string;
  /** Such as `vec3<f32>`. */
  type: string;
  value: TracedData;
  /** The value as a person reads it. That of a matrix is a grid of several lines, and a long one is cut short. */
  text: string;
  /** Whether it went to a buffer, an image or shared memory, and not to a variable of the invocation's own. */
  isStored: boolean;
  /** For an atomic, what it does with the value, such as `add`. */
  atomic?: string;
  /** With `traceWorkgroup`: what each invocation gave here, by its local index, or nothing if it did not come here. */
  across?: (TracedData | undefined)[];
  /** With `traceWorkgroup`, unless it is stored. */
  variable?: TracedVariable;
  /** With `variable`: the members and indices that lead from it to the value. */
  path?: (string | number)[];
}

export interface TraceStep {
  /** A module without lines has neither. */
  fileName?: string;
  line?: number;
  /** The line, or else the instruction. */
  text: string;
  functionName: string;
  /** How many calls are under way. */
  depth: number;
  /** Whether a function starts here. Its values are the parameters. */
  isEntry: boolean;
  values: TracedValue[];
  /** How many rounds of a loop are left out before this step. */
  folded?: number;
  /** With `traceWorkgroup`: the last values that those rounds gave to variables that outlast them. */
  foldedValues?: TracedValue[];
  /** With `traceWorkgroup`: the shared variables after this step. One that has not changed is the same object. */
  shared?: TracedValue[];
}

export interface Trace {
  /** Its global id, its local id, and the id of its workgroup. */
  globalId: number[];
  invocation: number[];
  workgroup: number[];
  workgroupSize: number[];
  steps: TraceStep[];
  /** Whether the invocation went on after the limit of a trace. */
  isCut: boolean;
  /** If an element was traced: the index of the step that last wrote it, or of the step after the rounds that did. */
  writingStep?: number;
  /** With `traceWorkgroup`: each line that the invocation ran, even if its steps are left out. */
  lines?: { fileName: string; line: number }[];
}
