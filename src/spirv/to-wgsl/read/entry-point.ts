// Gives an entry point its parameters and its result, and the code that moves them to and from the stage's variables.
import {
  BuiltIn,
  Decoration,
  ExecutionMode,
  ExecutionModel,
  OperandKind,
  StorageClass,
} from '../../generated/enums.js';
import type { EntryPoint } from '../../outline.js';
import type { Global } from '../../reflect/analysed-module.js';
import { type Port, portsOf } from '../../reflect/webgpu/ports.js';
import { refuse, STAGES } from '../../reflect/webgpu/resources.js';
import {
  binary,
  construct,
  convert,
  literal,
  nameOf,
  partOf,
  partsOf,
  swizzle,
  uint,
  unary,
  unsigned,
  zero,
} from '../tree/expressions.js';
import { Namer } from '../tree/identifiers.js';
import {
  Action,
  type Block,
  type Expression,
  Phase,
  type Procedure,
  Space,
  Statement,
  Trait,
  Variable,
} from '../tree/nodes.js';
import { assign, Behavior, behaviorOf, forEachStatement } from '../tree/statements.js';
import { I32, Shape, structOf, vectorOf, type WgslType } from '../tree/types.js';
import { lanesBelow } from './helpers.js';
import { BUILT_INS, type BuiltInRow, isSubgroupMask, type StageVariable } from './interface.js';
import { refuseEnumerant } from './lacking.js';
import type { Reader } from './reader.js';

/** They say what WGSL does anyway, or make a promise that it has no use for. */
const HARMLESS_MODES: readonly ExecutionMode[] = [
  ExecutionMode.OriginUpperLeft,
  ExecutionMode.DepthReplacing,
  ExecutionMode.DepthGreater,
  ExecutionMode.DepthLess,
  ExecutionMode.DepthUnchanged,
  ExecutionMode.LocalSize,
  ExecutionMode.LocalSizeId,
  ExecutionMode.LocalSizeHint,
  ExecutionMode.EarlyFragmentTests,
];

const UNKNOWN_DECORATIONS: readonly Decoration[] = [
  Decoration.PerVertexKHR,
  Decoration.PerPrimitiveEXT,
  Decoration.ExplicitInterpAMD,
];

/** Refuses a stage or a mode that WGSL lacks. */
export function checkStage({ progress }: Reader, { model, modes, instruction }: EntryPoint): void {
  progress.reach(instruction);
  if (!STAGES[model]) refuseEnumerant(OperandKind.ExecutionModel, model, 'this stage');
  for (const mode of modes) {
    progress.reach(mode);
    if (!HARMLESS_MODES.includes(mode.operands[1]))
      refuseEnumerant(OperandKind.ExecutionMode, mode.operands[1], 'an execution mode of this shader');
  }
}

/** What WGSL declares at one location. Several of a module's ports share it if they have components. */
interface Slot {
  readonly ports: Port[];
  type: WgslType;
  attributes: string;
}

const componentOf = ({ decorations }: Port): number => decorations.get(Decoration.Component) ?? 0;

interface Output {
  readonly name: string;
  readonly attributes: string;
  readonly value: Expression;
}

class EntryPointWriter {
  private readonly prologue: Block = [];
  private readonly parameters = new Map<string, Expression>();

  constructor(
    private readonly reader: Reader,
    private readonly entry: EntryPoint,
    private readonly procedure: Procedure,
  ) {}

  write(used: ReadonlySet<Variable>): void {
    const { reader, entry, procedure } = this;
    const { globals, analysed } = reader;
    procedure.stage = `@${STAGES[entry.model]?.name}`;
    if (entry.model === ExecutionModel.GLCompute) procedure.workgroupSize = this.workgroupSize();
    if (entry.mode(ExecutionMode.EarlyFragmentTests) && this.hasEffectsBeforeTests())
      refuse('WGSL has no early fragment tests, and this shader would act differently without them');
    this.readInputs([...used].map((variable) => globals.interface.inputs.get(variable) as StageVariable));
    for (const [id, value] of globals.lateValues)
      if (analysed.used.get(entry)?.has(id))
        globals.reference(analysed.globals.get(id) as Global).store(this.prologue, value);
    this.returnOutputs(this.outputs());
    procedure.body = [...this.prologue, ...procedure.body];
  }

  private hasEffectsBeforeTests(): boolean {
    const { analysed, resources } = this.reader;
    const isEffect = (id: number): boolean =>
      resources.uses.of(id).isWritten &&
      (analysed.decorations.has(id, Decoration.Binding) ||
        analysed.decorations.value(id, Decoration.BuiltIn) === BuiltIn.FragDepth);
    return (this.procedure.traits & Trait.Discards) !== 0 || [...(analysed.used.get(this.entry) ?? [])].some(isEffect);
  }

  private workgroupSize(): Expression[] {
    const { analysed, constants } = this.reader;
    const builtIn = analysed.decorations.builtIn(BuiltIn.WorkgroupSize);
    const sizes = builtIn
      ? partsOf(constants.of(builtIn))
      : (this.entry.mode(ExecutionMode.LocalSize)?.map(uint) ??
        this.entry.mode(ExecutionMode.LocalSizeId)?.map((id) => constants.of(id)) ?? [uint(1)]);
    if (sizes.some(({ number, phase }) => number === 0 || phase === Phase.Runtime))
      refuse('the size of a workgroup must be at least 1');
    const invocations = sizes.reduce((product, { number = 1 }) => product * (number >>> 0), 1);
    if (invocations >= 2 ** 31) refuse('the size of a workgroup is far more than any device allows');
    while (sizes.length > 1 && sizes.at(-1)?.number === 1) sizes.pop();
    return sizes.map((size) => (size.number === undefined ? unsigned(size) : literal(I32, size.number)));
  }

  private slotsOf(ports: readonly Port[], isInterpolated: boolean): Map<Port, Slot> {
    const byPlace = new Map<string, Slot>();
    const isBlended = ports.some(({ decorations }) => decorations.get(Decoration.Index));
    if (
      isBlended &&
      (ports.length !== 2 || ports.some(({ location }) => location > 0) || ports[0].type !== ports[1].type)
    )
      refuse('for blending from two sources, WGSL needs just two outputs, of one type and at location 0');
    if (isBlended) this.reader.enable('dual_source_blending');
    const slotOf = (port: Port): Slot => {
      const { decorations, location, name } = port;
      if (this.entry.model === ExecutionModel.GLCompute)
        refuse(`a compute shader has only built-ins as inputs, and no outputs, so it cannot have '${name}'`);
      const unknown = UNKNOWN_DECORATIONS.find((kind) => decorations.has(kind));
      if (unknown) refuseEnumerant(OperandKind.Decoration, unknown, `the qualifier of '${name}'`);
      const { scalar, count } = this.reader.types.of(port.type);
      const place = `@location(${location})${isBlended ? ` @blend_src(${decorations.get(Decoration.Index) ?? 0})` : ''}`;
      const slot = byPlace.get(place) ?? {
        ports: [],
        type: scalar,
        attributes: place + (isInterpolated ? interpolationOf(port, scalar) : ''),
      };
      if (slot.type.scalar !== scalar) refuse(`WGSL cannot put numbers of two types at location ${location}`);
      slot.ports.push(port);
      slot.type = vectorOf(scalar, Math.max(slot.type.count, componentOf(port) + count));
      byPlace.set(place, slot);
      return slot;
    };
    return new Map(ports.map((port) => [port, slotOf(port)]));
  }

  /** The parameter with these attributes. It is `variable` itself if that has the right type. */
  private parameter(
    attributes: string,
    name: string,
    type: WgslType,
    variable: Variable | null,
    isUniform = false,
  ): Expression {
    if (!this.parameters.has(attributes)) {
      const own =
        variable?.type === type && variable.space === Space.Local
          ? variable
          : new Variable(name, type, Space.Local, false);
      this.procedure.parameters.push({ variable: own, attributes, isUniform });
      this.parameters.set(attributes, nameOf(own));
    }
    return this.parameters.get(attributes) as Expression;
  }

  private attributeOf({ name, directive }: BuiltInRow): string {
    if (directive === 'enable subgroups' && this.entry.model === ExecutionModel.Vertex)
      refuse('in WGSL, a vertex shader has no subgroups');
    if (directive) this.reader.program.directives.add(directive);
    return `@builtin(${name})`;
  }

  private builtInParameter(builtIn: BuiltIn, variable: Variable | null): Expression {
    const row = BUILT_INS[builtIn] as BuiltInRow;
    const isUniform = row.isUniform && this.entry.model === ExecutionModel.GLCompute;
    return this.parameter(this.attributeOf(row), row.name, row.type, variable, isUniform);
  }

  private builtInValue(builtIn: BuiltIn, variable: Variable): Expression {
    const { type } = variable;
    if (isSubgroupMask(builtIn)) return this.subgroupMask(builtIn);
    const given = this.builtInParameter(builtIn, variable);
    return type.shape === Shape.Array
      ? construct(type, [convert(given, type.element), ...Array(type.count - 1).fill(zero(type.element))])
      : convert(given, type.scalar);
  }

  private subgroupMask(mask: BuiltIn): Expression {
    const lane = this.builtInParameter(BuiltIn.SubgroupLocalInvocationId, null);
    const [below, upTo] = [lanesBelow(lane), lanesBelow(binary('+', lane, uint(1)))];
    if (mask === BuiltIn.SubgroupLtMask || mask === BuiltIn.SubgroupLeMask)
      return mask === BuiltIn.SubgroupLtMask ? below : upTo;
    if (mask === BuiltIn.SubgroupEqMask) return binary('^', upTo, below);
    return binary(
      '^',
      lanesBelow(this.builtInParameter(BuiltIn.SubgroupSize, null)),
      mask === BuiltIn.SubgroupGeMask ? below : upTo,
    );
  }

  private readInputs(inputs: StageVariable[]): void {
    const ports = new Map(
      inputs.map((input) => [
        input,
        input.builtIn === undefined ? portsOf(this.reader.analysed, input.global as Global) : [],
      ]),
    );
    const slots = this.slotsOf([...ports.values()].flat(), this.entry.model === ExecutionModel.Fragment);
    const rank = (input: StageVariable): number => ports.get(input)?.[0]?.location ?? -1;
    for (const input of inputs.sort((a, b) => rank(a) - rank(b))) {
      const { variable, builtIn } = input;
      const pending = (ports.get(input) as Port[]).toReversed();
      const assemble = (type: WgslType): Expression => {
        if (type.shape > Shape.Vector)
          return construct(
            type,
            Array.from({ length: type.count }, (_, i) => assemble(type.part(i))),
          );
        const port = pending.pop() as Port;
        const slot = slots.get(port) as Slot;
        const given = this.parameter(
          slot.attributes,
          `${port.name}_in`,
          slot.type,
          slot.ports.length === 1 ? variable : null,
        );
        return swizzle(given, [0, 1, 2, 3].slice(componentOf(port), componentOf(port) + type.count));
      };
      const value = builtIn === undefined ? assemble(variable.type) : this.builtInValue(builtIn, variable);
      if (value.variable !== variable) this.prologue.push(assign(nameOf(variable), value));
    }
  }

  /** Every output that has a location is kept, since the next stage may read it. */
  private outputs(): Output[] {
    const { reader, entry } = this;
    const { analysed, globals, unit, constants } = reader;
    const builtIns: Output[] = [];
    const values = new Map<Port, Expression>();
    for (const global of analysed.globalsIn(StorageClass.Output).filter(({ id }) => entry.interface.includes(id))) {
      const ports = portsOf(analysed, global);
      const [, initialiser] = unit.node(global.id).operands;
      if (initialiser && ports.length > 0) globals.reference(global).store(this.prologue, constants.of(initialiser));
      for (const port of ports)
        values.set(
          port,
          port.path.reduce((whole: Expression, i) => partOf(whole, i), globals.reference(global).load([])),
        );
      for (const output of globals.interface.outputs.get(global.id) ?? [])
        if (output.builtIn !== undefined) builtIns.push(this.builtInOutput(output));
    }
    const isVertex = entry.model === ExecutionModel.Vertex;
    if (isVertex && !builtIns.some(({ attributes }) => attributes.includes('position')))
      builtIns.push({
        name: 'position',
        attributes: '@builtin(position)',
        value: zero((BUILT_INS[BuiltIn.Position] as BuiltInRow).type),
      });
    const slots = new Set(
      this.slotsOf(
        [...values.keys()].sort((a, b) => a.location - b.location),
        isVertex,
      ).values(),
    );
    const located = [...slots].map(({ ports, type, attributes }): Output => {
      const components = partsOf(zero(type));
      for (const port of ports)
        components.splice(componentOf(port), port.type.count, ...partsOf(values.get(port) as Expression));
      const whole = values.get(ports[0]) as Expression;
      return { name: ports[0].name, attributes, value: whole.type === type ? whole : construct(type, components) };
    });
    return [...builtIns, ...located];
  }

  private builtInOutput({ variable, builtIn, isInvariant }: StageVariable): Output {
    const row = BUILT_INS[builtIn as BuiltIn] as BuiltInRow;
    let value = nameOf(variable);
    if (builtIn === BuiltIn.SampleMask) value = unsigned(partOf(value, 0));
    if (builtIn === BuiltIn.Position && this.reader.settings.flipY)
      value = construct(row.type, [swizzle(value, [0]), unary('-', swizzle(value, [1])), swizzle(value, [2, 3])]);
    return {
      name: row.name,
      attributes: this.attributeOf(row) + (isInvariant && builtIn === BuiltIn.Position ? ' @invariant' : ''),
      value,
    };
  }

  private returnOutputs(outputs: readonly Output[]): void {
    const { reader, procedure } = this;
    if (outputs.length === 0) return;
    let [{ value, attributes }] = outputs;
    if (outputs.length > 1) {
      const namer = new Namer();
      const members = outputs.map(({ name, value: { type } }) => ({
        name: namer.claim(name, 'output'),
        type,
        size: type.size,
      }));
      const stage = this.entry.model === ExecutionModel.Vertex ? 'Vertex' : 'Fragment';
      const struct = structOf(`${stage}Output`, members);
      reader.program.memberAttributes.set(
        struct,
        outputs.map((output) => output.attributes),
      );
      [value, attributes] = [
        construct(
          struct,
          outputs.map((output) => output.value),
        ),
        '',
      ];
    }
    procedure.result = value.type;
    procedure.resultAttributes = attributes;
    if (behaviorOf(procedure.body) & Behavior.Next) procedure.body.push(new Statement(Action.Return));
    forEachStatement(procedure.body, (statement) => {
      if (statement.action === Action.Return) statement.value = value;
    });
  }
}

function interpolationOf({ decorations }: Port, scalar: WgslType): string {
  if (decorations.has(Decoration.Flat) || scalar.isInteger) return ' @interpolate(flat)';
  const kind = decorations.has(Decoration.NoPerspective) ? 'linear' : 'perspective';
  const sampling = decorations.has(Decoration.Sample)
    ? ', sample'
    : decorations.has(Decoration.Centroid)
      ? ', centroid'
      : '';
  return kind === 'perspective' && sampling === '' ? '' : ` @interpolate(${kind}${sampling})`;
}

/** `inputs` are those that its code uses. */
export function finishEntryPoint(
  reader: Reader,
  entry: EntryPoint,
  procedure: Procedure,
  inputs: ReadonlySet<Variable>,
): void {
  new EntryPointWriter(reader, entry, procedure).write(inputs);
}
