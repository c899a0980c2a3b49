// What an entry point reaches: functions, their demands, and variables.
import { isVariable } from '../../definitions.js';
import { type FunctionBody, reachedFrom } from '../../functions.js';
import { Capability, Decoration, Op, OperandKind, StorageClass } from '../../generated/enums.js';
import { enumerantName } from '../../grammar-names.js';
import type { Id, Instruction } from '../../module.js';
import type { EntryPoint } from '../../outline.js';
import { Version } from '../../target.js';
import { Stage, stageOf } from '../stages.js';
import type { Validator } from '../validator.js';
import { checkModes } from './modes.js';

const STAGES_OF_STORAGE: Readonly<Partial<Record<StorageClass, Stage>>> = {
  [StorageClass.Output]: Stage.All & ~(Stage.Compute | Stage.Ray),
  [StorageClass.Workgroup]: Stage.Grouped | Stage.Kernel,
  [StorageClass.TileImageEXT]: Stage.Fragment,
  [StorageClass.RayPayloadKHR]: Stage.Tracing,
  [StorageClass.IncomingRayPayloadKHR]: Stage.Hit | Stage.Miss,
  [StorageClass.HitAttributeKHR]: Stage.Hit | Stage.Intersection,
  [StorageClass.CallableDataKHR]: Stage.Tracing | Stage.Callable,
  [StorageClass.IncomingCallableDataKHR]: Stage.Callable,
  [StorageClass.ShaderRecordBufferKHR]: Stage.Ray,
  [StorageClass.HitObjectAttributeNV]: Stage.Tracing,
  [StorageClass.HitObjectAttributeEXT]: Stage.Tracing,
  [StorageClass.TaskPayloadWorkgroupEXT]: Stage.TaskEXT | Stage.MeshEXT,
};

const AT_MOST_ONE = [
  StorageClass.PushConstant,
  StorageClass.IncomingRayPayloadKHR,
  StorageClass.HitAttributeKHR,
  StorageClass.IncomingCallableDataKHR,
  StorageClass.TaskPayloadWorkgroupEXT,
];

export const describeEntry = ({ model, name }: EntryPoint): string =>
  `the ${enumerantName(OperandKind.ExecutionModel, model)} entry point "${name}"`;

const isInterface = (storage: StorageClass): boolean =>
  storage === StorageClass.Input || storage === StorageClass.Output;

/** Peels off the functions that call nothing that is left. What remains reaches a cycle. */
function findRecursive(all: readonly FunctionBody[]): Set<FunctionBody> {
  const callers = new Map(all.map((body) => [body, [] as FunctionBody[]]));
  const waiting = new Map(all.map((body) => [body, body.callees.size]));
  for (const body of all) for (const callee of body.callees) callers.get(callee)?.push(body);
  const peeled = all.filter((body) => body.callees.size === 0);
  for (const body of peeled) {
    waiting.delete(body);
    for (const caller of callers.get(body) ?? []) {
      waiting.set(caller, (waiting.get(caller) as number) - 1);
      if (waiting.get(caller) === 0) peeled.push(caller);
    }
  }
  return new Set(waiting.keys());
}

function checkSignature(v: Validator, entry: EntryPoint, called: ReadonlySet<FunctionBody>): void {
  const body = v.functions.get(entry.function) ?? v.reject(1, 'is not a function');
  if (v.types.get(body.instruction.type).opcode !== Op.TypeVoid) v.reject(1, 'must return void');
  if (body.parameters.length > 0 && stageOf(entry.model) !== Stage.Kernel) v.reject(1, 'must have no parameters');
  if (called.has(body)) v.reject(1, 'is called, so it cannot be an entry point');
  if (v.decorations.has(entry.function, Decoration.LinkageAttributes))
    v.reject(1, 'has linkage, so it cannot be an entry point');
  if (!v.claim(`entry ${entry.model} ${entry.name}`)) v.fail('another entry point of this stage has this name');
}

function checkList(v: Validator, entry: EntryPoint, used: ReadonlySet<Id>): void {
  const listsAll = v.version >= Version.V1_4;
  const listed = new Set<Id>();
  for (const id of entry.interface) {
    const { opcode, operands } = v.definitions.get(id) as Instruction;
    if (!isVariable(opcode) || operands[0] === StorageClass.Function)
      v.fail(`${v.name(id)} is not a variable of the module`, id);
    if (!listsAll && !isInterface(operands[0])) v.fail('before SPIR-V 1.4, only inputs and outputs are listed', id);
    if (listsAll && listed.has(id)) v.fail(`${v.name(id)} is listed twice`, id);
    listed.add(id);
  }
  for (const id of used) {
    if (!listed.has(id) && (listsAll || isInterface(v.types.of(id).storage as StorageClass)))
      v.fail(`this entry point uses ${v.name(id)}, so it must list it`);
  }
}

function checkVariables(v: Validator, entry: EntryPoint, used: ReadonlySet<Id>): void {
  const seen = new Set<StorageClass>();
  for (const id of new Set([...used, ...entry.interface])) {
    const storage = v.types.of(id).storage as StorageClass;
    const name = v.storageName(storage);
    if (
      used.has(id) &&
      !((STAGES_OF_STORAGE[storage] ?? Stage.All) & stageOf(entry.model)) &&
      (v.isVulkan || storage > StorageClass.StorageBuffer)
    )
      v.fail(`${describeEntry(entry)} cannot use ${v.name(id)}, which is in ${name} memory`, id);
    const hasBanks = storage === StorageClass.PushConstant && v.has(Capability.PushConstantBanksNV);
    if (v.isVulkan && seen.has(storage) && AT_MOST_ONE.includes(storage) && !hasBanks)
      v.fail(`an entry point can have only one variable in ${name} memory`, id);
    seen.add(storage);
  }
}

function checkDemands(v: Validator, entry: EntryPoint, body: FunctionBody): void {
  for (const [what, { instruction, stages, test }] of v.demands.get(body) ?? []) {
    const isAllowed = (stages & stageOf(entry.model)) !== 0;
    const lack = isAllowed ? test?.(entry, v) : undefined;
    if (!isAllowed || lack)
      v.diagnostics.add(
        'error',
        instruction,
        `${describeEntry(entry)} reaches ${what}, ` +
          (lack ? `for which it needs ${lack}` : 'which its stage does not have'),
      );
  }
}

export function checkEntryPoints(v: Validator): void {
  const { entryPoints } = v.outline;
  const { all } = v.functions;
  const recursive = v.isVulkan ? findRecursive(all) : new Set();
  const called = new Set(all.flatMap(({ callees }) => [...callees]));
  for (const entry of entryPoints) {
    const root = v.functions.get(entry.function);
    const used = new Set<Id>();
    for (const body of reachedFrom(root ? [root] : [])) {
      checkDemands(v, entry, body);
      for (const id of body.globals) used.add(id);
    }
    v.usedVariables.set(entry, used);
    v.apply(entry.instruction, () => {
      checkSignature(v, entry, called);
      if (recursive.has(root)) v.reject(1, 'reaches a function that calls itself, directly or not');
      checkList(v, entry, used);
      checkVariables(v, entry, used);
    });
    checkModes(v, entry);
  }
  const functions = new Set(entryPoints.map((entry) => entry.function));
  for (const instruction of v.outline.modes) {
    if (!functions.has(instruction.operands[0])) v.apply(instruction, () => v.reject(0, 'is not an entry point'));
  }
  const stages = entryPoints.reduce((set, { model }) => set | stageOf(model), Stage.None);
  if (v.isVulkan && stages & (Stage.TaskEXT | Stage.MeshEXT) && stages & (Stage.TaskNV | Stage.MeshNV))
    v.diagnostics.add('error', null, 'a module cannot have both the EXT and the NV kind of mesh shading');
}
