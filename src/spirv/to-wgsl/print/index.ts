// Writes a program as text, and gives everything its name on the way.
import { refuse } from '../../reflect/webgpu/resources.js';
import { isSame } from '../tree/expressions.js';
import { Namer } from '../tree/identifiers.js';
import {
  Action,
  type Block,
  type Expression,
  Form,
  type Procedure,
  type Program,
  Space,
  type Statement,
  Trait,
  type Variable,
} from '../tree/nodes.js';
import { VOID, type WgslType } from '../tree/types.js';
import { ExpressionPrinter, type Named } from './expressions.js';
import { Survey } from './survey.js';

const INDENT = '  ';
const WIDTH = 110;
/** Tint counts each block, and each statement that has one. */
const MOST_DEPTH = 127;

/** The types and enumerants that the text may spell, which no name may hide. */
const PREDECLARED =
  /^([iuf]32|f16|[iu]8|bool|vec[234][iufh]?|mat[234]x[234][fh]?|array|atomic|ptr|sampler(_comparison)?|texture_(\dd|cube|depth|storage|multi).*|subgroup_matrix_.*|function|private|workgroup|uniform|storage|immediate|read|write|read_write|(row|col)_major|[rb]g?[br]?a?\d+(a2|b10)?([us]norm|[us]int|u?float))$/;

/** What is called this has no name in the module. */
const FALLBACKS: Readonly<Record<Space, string>> = [
  'tmp',
  'table',
  'derived',
  'handle',
  'uniforms',
  'immediates',
  'buffer',
  'shared_memory',
  'global',
];

class Printer {
  readonly names = new Map<Named, string>();
  private readonly survey: Survey;
  private readonly moduleNames: Namer;
  private readonly text = new ExpressionPrinter(this.names);
  private localNames = new Namer();
  private lines: string[] = [];
  private indent = '';

  constructor(private readonly program: Program) {
    const survey = new Survey(program);
    this.survey = survey;
    this.moduleNames = new Namer((name) => survey.builtins.has(name) || PREDECLARED.test(name));
    const claim = (thing: Named, fallback: string): unknown =>
      this.names.set(thing, this.moduleNames.claim(thing.name, fallback));
    // A host knows the entry points by name, so they choose first.
    for (const procedure of survey.procedures) if (procedure.stage) claim(procedure, 'main');
    for (const struct of survey.structs) claim(struct, 'Struct');
    for (const global of survey.globals)
      claim(global, global.attributes.startsWith('@id') ? 'constant' : FALLBACKS[global.space]);
    for (const procedure of survey.procedures) if (!procedure.stage) claim(procedure, 'function');
    for (const helper of survey.helpers) claim(helper, '');
  }

  print(): string {
    const { structs, globals, helpers, procedures } = this.survey;
    const declarations = (...spaces: Space[]): string =>
      [...globals]
        .filter(({ space }) => spaces.includes(space))
        .map((global) => this.global(global))
        .join('\n');
    const paragraphs = [
      [...this.program.directives]
        .sort()
        .map((directive) => `${directive};`)
        .join('\n'),
      declarations(Space.Override),
      ...[...structs].map((struct) => this.struct(struct)),
      declarations(Space.Const),
      declarations(Space.Handle, Space.Uniform, Space.Immediate, Space.Storage).split('\n').sort(byBinding).join('\n'),
      declarations(Space.Workgroup, Space.Private),
      ...[...helpers].map((helper) => `fn ${this.names.get(helper)}${helper.text}`),
      ...procedures.map((procedure) => this.procedure(procedure)),
    ];
    return `${paragraphs.filter((paragraph) => paragraph !== '').join('\n\n')}\n`;
  }

  private struct(struct: WgslType): string {
    const attributes = this.program.memberAttributes.get(struct);
    const members = struct.members.map(({ name, type, size }, i) => {
      const prefix = attributes ? `${attributes[i]} ` : size === type.size ? '' : `@size(${size}) `;
      return `${INDENT}${prefix}${name}: ${this.text.type(type)},\n`;
    });
    return `struct ${this.names.get(struct)} {\n${members.join('')}}`;
  }

  private global(variable: Variable): string {
    const { space, type, attributes, initialiser, isMutable } = variable;
    const keywords = [
      '',
      'const',
      'override',
      'var',
      'var<uniform>',
      'var<immediate>',
      `var<storage, ${isMutable ? 'read_write' : 'read'}>`,
      'var<workgroup>',
      'var<private>',
    ];
    const head = `${attributes && `${attributes} `}${keywords[space]} ${this.names.get(variable)}${space === Space.Const ? '' : `: ${this.text.type(type)}`}`;
    return `${initialiser ? this.wrapped(`${head} = `, initialiser) : head};`;
  }

  /** A list of arguments or a chain of operators that is too long for the line gets lines of its own. */
  private wrapped(head: string, value: Expression): string {
    const whole = head + this.text.expression(value);
    if (this.indent.length + whole.length < WIDTH) return whole;
    if (value.form === Form.Binary) return head + this.text.terms(value).join(`\n${this.indent}${INDENT}`);
    if (value.form < Form.Construct || value.operands.length === 0) return whole;
    return `${head}${this.text.callee(value)}(${this.list(this.text.arguments(value))})`;
  }

  private list(items: readonly string[]): string {
    const isTable = items.length > 8 && items.every((item) => item.length < WIDTH / 3);
    const rows: string[] = [];
    for (const item of items) {
      if (isTable && rows.length > 0 && rows[rows.length - 1].length + item.length < WIDTH - 2)
        rows[rows.length - 1] += ` ${item},`;
      else rows.push(`${this.indent}${INDENT}${item},`);
    }
    return `\n${rows.join('\n')}\n${this.indent}`;
  }

  private declare(variable: Variable, scope: string[]): string {
    const name = this.localNames.claim(variable.name, FALLBACKS[Space.Local]);
    this.names.set(variable, name);
    // A name from the source is free again after its block. Temporaries are easier to tell apart if theirs are not.
    if (variable.name !== '') scope.push(name);
    return name;
  }

  private procedure(procedure: Procedure): string {
    const { stage, workgroupSize, silenced, parameters, result, resultAttributes, body } = procedure;
    this.localNames = new Namer((name) => this.moduleNames.has(name));
    this.lines = [...silenced].map((rule) => `@diagnostic(off, ${rule})`);
    const sizes = workgroupSize.map((size) => this.text.expression(size));
    if (stage) this.lines.push(sizes.length > 0 ? `${stage} @workgroup_size(${sizes.join(', ')})` : stage);
    const items = parameters.map(
      ({ variable, attributes }) =>
        `${attributes && `${attributes} `}${this.declare(variable, [])}: ${this.text.type(variable.type)}`,
    );
    const returns = result === VOID ? '' : ` -> ${resultAttributes && `${resultAttributes} `}${this.text.type(result)}`;
    const signature = (list: string): string => `fn ${this.names.get(procedure)}(${list})${returns}`;
    const short = signature(items.join(', '));
    this.braces(short.length < WIDTH || items.length === 0 ? short : signature(this.list(items)), body, 1);
    return this.lines.join('\n');
  }

  private line(text: string): void {
    this.lines.push(this.indent + text);
  }

  /** `finish` writes what else sees the block's names. */
  private braces(head: string, block: Block, depth: number, finish?: () => void): void {
    if (depth > MOST_DEPTH) refuse('the statements are nested more deeply than WGSL allows');
    const [outer, scope]: [string, string[]] = [this.indent, []];
    this.line(`${head} {`);
    const start = this.lines.length;
    this.indent += INDENT;
    for (const statement of block) this.statement(statement, scope, depth + 1);
    finish?.();
    for (const name of scope) this.localNames.release(name);
    this.indent = outer;
    if (this.lines.length === start && !head.includes('if ')) this.lines[start - 1] += '}';
    else this.line('}');
  }

  private statement(statement: Statement, scope: string[], depth: number): void {
    const { action, value, blocks, labels } = statement;
    const subject = (): string => this.text.expression(value as Expression);
    switch (action) {
      case Action.If:
        this.if('if', statement, depth);
        break;
      case Action.Switch:
        this.braces(`switch ${subject()}`, [], depth, () => {
          for (const [i, block] of blocks.entries()) {
            const list = labels[i].map((label) => (label ? this.text.expression(label) : 'default')).join(', ');
            this.braces(list === 'default' ? list : `case ${list}`, block, depth + 2);
          }
        });
        break;
      case Action.Loop:
        this.braces('loop', blocks[0], depth + 1, () => {
          if (blocks[1].length > 0) this.braces('continuing', blocks[1], depth + 2);
        });
        break;
      case Action.For: {
        const own: string[] = [];
        const [start, step] = [blocks[0], blocks[2]].map(([part]) => (part ? this.simple(part, own) : ''));
        this.braces(
          start || step ? `for (${start}; ${subject()}; ${step})` : `while ${subject()}`,
          blocks[1],
          depth + 1,
        );
        for (const name of own) this.localNames.release(name);
        break;
      }
      default:
        this.line(`${this.simple(statement, scope)};`);
    }
  }

  private if(keyword: string, { value, blocks: [whenTrue, whenFalse] }: Statement, depth: number): void {
    this.braces(`${keyword} ${this.text.expression(value as Expression)}`, whenTrue, depth + 1);
    if (whenFalse.length === 0) return;
    this.lines.pop();
    if (whenFalse.length === 1 && whenFalse[0].action === Action.If) this.if('} else if', whenFalse[0], depth + 1);
    else this.braces('} else', whenFalse, depth + 1);
  }

  /** A statement that has no blocks. */
  private simple({ action, target, value }: Statement, scope: string[]): string {
    const ending = (head: string): string => (value ? this.wrapped(`${head} `, value) : head);
    // biome-ignore format: a table
    switch (action) {
      case Action.Let: return ending(`let ${this.declare(target?.variable as Variable, scope)} =`);
      case Action.Var:
        return ending(`var ${this.declare(target?.variable as Variable, scope)}${value ? ' =' : `: ${this.text.type(target?.type as WgslType)}`}`);
      case Action.Assign: return this.assignment(target as Expression, value as Expression);
      case Action.Evaluate: return this.wrapped(isCallForEffect(value as Expression) ? '' : '_ = ', value as Expression);
      case Action.BreakIf: return ending('break if');
      case Action.Break: return 'break';
      case Action.Continue: return 'continue';
      case Action.Discard: return 'discard';
      default: return ending('return');
    }
  }

  private assignment(target: Expression, value: Expression): string {
    const { form, text, operands } = value;
    const place = this.text.expression(target);
    const isCompound =
      form === Form.Binary &&
      /^([-+*/%&|^]|<<|>>)$/.test(text) &&
      isSame(operands[0], target) &&
      !(value.effects & Trait.Writes);
    if (!isCompound) return this.wrapped(`${place} = `, value);
    const isStep = (text === '+' || text === '-') && operands[1].number === 1 && target.type.isInteger;
    return isStep
      ? `${target.form === Form.Unary ? `(${place})` : place}${text}${text}`
      : this.wrapped(`${place} ${text}= `, operands[1]);
  }
}

/** Whether WGSL lets it be a statement. */
const isCallForEffect = ({ form, traits, type }: Expression): boolean =>
  type === VOID || form === Form.Call || (form === Form.Builtin && (traits & Trait.Writes) !== 0);

function byBinding(a: string, b: string): number {
  const [first, second] = [a, b].map(
    (line) => /^@group\((\d+)\) @binding\((\d+)/.exec(line)?.slice(1).map(Number) ?? [-1, 0],
  );
  return first[0] - second[0] || first[1] - second[1];
}

export interface Printed {
  readonly text: string;
  readonly names: ReadonlyMap<Named, string>;
}

export function printProgram(program: Program): Printed {
  const printer = new Printer(program);
  return { text: printer.print(), names: printer.names };
}
