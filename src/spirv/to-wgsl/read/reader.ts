import type { SpecValues } from '../../constants.js';
import type { Id, Instruction } from '../../module.js';
import type { Unit } from '../../optimize/ir/unit.js';
import { foldConstants } from '../../optimize/rules/constants.js';
import type { Rule } from '../../optimize/rules/rule.js';
import type { AnalysedModule } from '../../reflect/analysed-module.js';
import type { Resources } from '../../reflect/webgpu/resources.js';
import type { Procedure, Program, Variable } from '../tree/nodes.js';
import { ConstantReader } from './constants.js';
import { GlobalReader } from './globals.js';
import { TypeReader } from './types.js';

export interface Settings {
  readonly spec?: SpecValues;
  readonly flipY?: boolean;
}

/** Where the work has got to, for a refusal, and what it has warned of. */
export class Progress {
  /** The index of an instruction in the caller's module. */
  origin = 0;
  readonly warnings = new Map<string, number>();
  /** Where each variable is first used. Its declaration seldom has a line. */
  readonly firstUses = new Map<Id, number>();

  reach({ place }: Instruction): void {
    this.origin = place?.origin || this.origin;
  }

  warn(message: string): void {
    if (!this.warnings.has(message)) this.warnings.set(message, this.origin);
  }
}

/** A function that has been read, as its callers see it. */
export interface Callee {
  readonly procedure: Procedure;
  /** The pointer parameters that it only reads, and so takes by value. */
  readonly byValue: ReadonlySet<Id>;
  /** The stage's inputs that it uses, or that its callees do. */
  readonly inputs: ReadonlySet<Variable>;
}

/**
 * What is shared while a module is read. A type, a constant or a variable is read at its first use. So what the code
 * does not use is left out, and what WGSL lacks is refused at a line that uses it.
 */
export class Reader {
  readonly analysed: AnalysedModule;
  readonly program: Program = { procedures: [], overrides: [], directives: new Set(), memberAttributes: new Map() };
  readonly types: TypeReader;
  readonly constants: ConstantReader;
  readonly globals: GlobalReader;
  readonly callees = new Map<Id, Callee>();
  /** The constant that an operation on constants gives, or 0. */
  readonly fold: Rule;

  constructor(
    readonly unit: Unit,
    readonly resources: Resources,
    readonly settings: Settings,
    readonly progress: Progress,
  ) {
    this.analysed = resources.analysed;
    this.fold = foldConstants({ unit, isAvailable: () => true, mayBranch: () => true });
    this.types = new TypeReader(this);
    this.constants = new ConstantReader(this);
    this.globals = new GlobalReader(this);
  }

  enable(extension: string): void {
    this.program.directives.add(`enable ${extension}`);
  }

  relyOn(feature: string): void {
    this.program.directives.add(`requires ${feature}`);
  }
}
