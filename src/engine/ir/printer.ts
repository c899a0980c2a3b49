// Prints the kernel IR in any of its forms, a statement to a line.
//
//   %3 = add.i32 %1, 16  ; +[0 4 8 12]     a value, with its offsets; `varying` if it has no base
//   $2 <- %3                               a variable is set
//   if %4 @1                               a region, whose body is indented; `exit @1` names it
import { Code, has, nameOf, Trait } from './codes.js';
import { AtomicKind, isExit, isRegion, Memory, type Region, Repr, type Statement, type Value } from './nodes.js';

const REPRS = ['', 'bool', 'i32', 'i64', 'f32', 'f64'];
const PARAMETERS = ['table', 'frame', 'first_group', 'end_group', 'group_x', 'group_y', 'group_z'];
const ATOMICS = ['', 'load', 'add', 'and', 'or', 'xor', 'exchange', 'compare_exchange'];
const INDEXED = [Code.Lane, Code.StoreQuad, Code.Ballot, Code.Report, Code.Mark];

function constantText({ repr, literal, high, pattern }: Value): string {
  if (pattern) return `[${pattern.join(' ')}]`;
  if (repr === Repr.Bool) return String(literal !== 0);
  if (repr === Repr.I32) return String(literal);
  const { buffer } = Int32Array.of(literal, high);
  if (repr === Repr.I64) return String(new BigInt64Array(buffer)[0]);
  const [number] = repr === Repr.F32 ? new Float32Array(buffer) : new Float64Array(buffer);
  return Object.is(number, -0) ? '-0.0' : Number.isInteger(number) && number < 1e21 ? `${number}.0` : String(number);
}

class Printer {
  readonly lines: string[] = [];
  private readonly numbers = new Map<Value, number>();
  private readonly labels = new Map<Region, number>();

  constructor(private readonly lanes: number) {}

  private readonly name = (value: Value): string => {
    const { code } = value;
    if (code === Code.Constant) return constantText(value);
    if (code === Code.Parameter) return PARAMETERS[value.index];
    if (has(code, Trait.Leaf) && code !== Code.Variable) return nameOf(code);
    if (!this.numbers.has(value)) this.numbers.set(value, this.numbers.size + 1);
    return `${code === Code.Variable ? '$' : '%'}${this.numbers.get(value)}`;
  };

  private label(region: Region): string {
    if (!this.labels.has(region)) this.labels.set(region, this.labels.size + 1);
    return `@${this.labels.get(region)}`;
  }

  private details({ code, index, pattern, product, access, width }: Value): string[] {
    const { bytes, offset, memory, atomic } = access;
    return [
      atomic !== AtomicKind.None && ATOMICS[atomic],
      bytes > 0 && `bytes=${bytes}`,
      offset > 0 && `offset=${offset}`,
      bytes > 0 && memory === Memory.Watched && 'watched',
      INDEXED.includes(code) && `#${index}`,
      pattern && `[${pattern.join(' ')}]`,
      product && `${product.rows}x${product.columns}x${product.depth}`,
      code === Code.Sync && `width=${width}`,
    ].filter((detail) => typeof detail === 'string');
  }

  private remarks({ shape, place, repr }: Value): string[] {
    const lines: number[] = [];
    for (let at = place; at; at = at.caller) if (at.line) lines.push(at.line.operands[1]);
    return [
      shape.offsets && `+[${shape.offsets.join(' ')}]`,
      repr !== Repr.None && shape.uniformWidth < this.lanes && 'varying',
      lines.length > 0 && `line ${lines.join(' from ')}`,
    ].filter((remark) => typeof remark === 'string');
  }

  private value(value: Value): string {
    const { code, repr, args, target, isVector } = value;
    const operands = args.map(this.name).join(', ');
    if (target) return `${this.name(target)} <- ${operands}`;
    const type = repr === Repr.None ? '' : `.${REPRS[repr]}${isVector ? `x${this.lanes}` : ''}`;
    const text = [nameOf(code) + type, operands, ...this.details(value)].filter(Boolean).join(' ');
    const remarks = this.remarks(value).join(', ');
    return `${repr === Repr.None ? '' : `${this.name(value)} = `}${text}${remarks && `  ; ${remarks}`}`;
  }

  private region(region: Region): string {
    const { code, args, step, width, isCold } = region;
    const sizes = code === Code.ForEach ? `${step} of ${width}` : code === Code.Once ? `width=${width}` : '';
    return [nameOf(code), ...args.map(this.name), sizes, isCold && 'cold', this.label(region)]
      .filter(Boolean)
      .join(' ');
  }

  list(statements: readonly Statement[], indent: string): void {
    for (const statement of statements) {
      if (isExit(statement)) this.lines.push(`${indent}exit ${this.label(statement.to)}`);
      else this.lines.push(indent + (isRegion(statement) ? this.region(statement) : this.value(statement)));
      if (isRegion(statement)) this.list(statement.body, `${indent}  `);
    }
  }
}

export function printIr(statements: readonly Statement[], lanes: number): string {
  const printer = new Printer(lanes);
  printer.list(statements, '');
  return printer.lines.map((line) => `${line}\n`).join('');
}
