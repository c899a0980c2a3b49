import { type Expression, Form, type Helper, Procedure, type Program, Space, type Variable } from '../tree/nodes.js';
import { forEachExpression, forEachStatement } from '../tree/statements.js';
import { Shape, type WgslType } from '../tree/types.js';

/** What a program's text must declare, each after what it uses, and the built-in functions that it calls. */
export class Survey {
  readonly structs = new Set<WgslType>();
  readonly globals = new Set<Variable>();
  readonly helpers = new Set<Helper>();
  /** In the module's order, with the entry points last. */
  readonly procedures: Procedure[];
  readonly builtins = new Set<string>();
  private readonly called = new Set<Procedure>();

  constructor({ procedures, overrides }: Program) {
    for (const override of overrides) this.addGlobal(override);
    // A call whose result was unused may have gone, so callers decide which functions stay.
    this.procedures = procedures
      .toReversed()
      .filter((procedure) => (procedure.stage || this.called.has(procedure)) && this.addProcedure(procedure))
      .reverse()
      .sort((a, b) => Number(a.stage !== '') - Number(b.stage !== '') || (a.stage ? 0 : a.rank - b.rank));
  }

  private addProcedure({ parameters, result, workgroupSize, body }: Procedure): true {
    for (const { variable } of parameters) this.addType(variable.type);
    this.addType(result);
    for (const size of workgroupSize) forEachExpression(size, this.addExpression);
    forEachStatement(body, ({ target, value }) => {
      if (target?.variable && !value) this.addType(target.type);
      forEachExpression(target, this.addExpression);
      forEachExpression(value, this.addExpression);
    });
    return true;
  }

  private addType(type: WgslType): void {
    if (type.length) this.addGlobal(type.length);
    if (type.shape === Shape.Array || type.shape === Shape.Pointer) this.addType(type.element);
    if (type.shape !== Shape.Struct || this.structs.has(type)) return;
    for (const member of type.members) this.addType(member.type);
    this.structs.add(type);
  }

  private addGlobal(variable: Variable): void {
    if (this.globals.has(variable)) return;
    this.addType(variable.type);
    forEachExpression(variable.initialiser, this.addExpression);
    this.globals.add(variable);
  }

  private readonly addExpression = ({ form, type, text, subject, variable }: Expression): void => {
    if (variable && variable.space !== Space.Local) this.addGlobal(variable);
    else if (form === Form.Construct) this.addType(type);
    else if (form === Form.Builtin) this.builtins.add(text.split('<')[0]);
    else if (subject instanceof Procedure) this.called.add(subject);
    else if (form === Form.Call && !this.helpers.has(subject as Helper)) {
      this.helpers.add(subject as Helper);
      for (const [name] of (subject as Helper).text.matchAll(/\w+(?=[(<])/g)) this.builtins.add(name);
    }
  };
}
