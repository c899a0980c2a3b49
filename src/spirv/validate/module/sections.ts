// The order of a module's sections, and of the parts of its functions and graphs.
import { Limit } from '../../../base/limits.js';
import { isConstant, isVariable } from '../../definitions.js';
import { endsBlock } from '../../functions.js';
import { Capability, Op, StorageClass } from '../../generated/enums.js';
import { Version, versionName } from '../../target.js';
import { NO_TYPE } from '../../types.js';
import type { Validator } from '../validator.js';

const enum Section {
  Capabilities,
  Extensions,
  Imports,
  MemoryModel,
  AddressingMode,
  EntryPoints,
  Modes,
  Sources,
  Names,
  Processes,
  Annotations,
  Globals,
  Functions,
  Graphs,
}

const SECTION_NAMES = [
  'capabilities',
  'extensions',
  'imports',
  'memory model',
  'addressing mode',
  'entry points',
  'execution modes',
  'strings and sources',
  'names',
  'processing notes',
  'decorations',
  'types, constants and variables',
  'functions',
  'graphs',
];

/** The section of an instruction that can only be outside functions. */
function sectionOf(v: Validator): Section | undefined {
  // biome-ignore format: a table
  switch (v.opcode) {
    case Op.Capability: case Op.ConditionalCapabilityINTEL: return Section.Capabilities;
    case Op.Extension: case Op.ConditionalExtensionINTEL: return Section.Extensions;
    case Op.ExtInstImport: return Section.Imports;
    case Op.MemoryModel: return Section.MemoryModel;
    case Op.SamplerImageAddressingModeNV: return Section.AddressingMode;
    case Op.EntryPoint: case Op.ConditionalEntryPointINTEL: return Section.EntryPoints;
    case Op.ExecutionMode: case Op.ExecutionModeId: return Section.Modes;
    case Op.String: case Op.Source: case Op.SourceContinued: case Op.SourceExtension: return Section.Sources;
    case Op.Name: case Op.MemberName: return Section.Names;
    case Op.ModuleProcessed: return Section.Processes;
    case Op.Decorate: case Op.DecorateId: case Op.DecorateString: case Op.MemberDecorate: case Op.MemberDecorateString:
    case Op.MemberDecorateIdEXT: case Op.DecorationGroup: case Op.GroupDecorate: case Op.GroupMemberDecorate:
      return Section.Annotations;
    case Op.TypeForwardPointer: case Op.GraphConstantARM: return Section.Globals;
    case Op.Function: return Section.Functions;
    case Op.GraphARM: case Op.GraphEntryPointARM: return Section.Graphs;
    default: return isConstant(v.opcode) || v.types.get(v.instruction.result) !== NO_TYPE ? Section.Globals : undefined;
  }
}

/** Where a walk is, inside a function or a graph. */
const enum Nesting {
  Outside,
  Parameters,
  Variables,
  Phis,
  Block,
  AfterMerge,
  BetweenBlocks,
  GraphInputs,
  GraphBody,
  GraphOutputs,
}

const isLine = (opcode: Op): boolean => opcode === Op.Line || opcode === Op.NoLine;

const isCommentary = (v: Validator): boolean => isLine(v.opcode) || v.isCommentary;

/** What may stand between blocks, and among variables and phis. */
const isDebugMark = (v: Validator): boolean =>
  isLine(v.opcode) ||
  (v.isCommentary && v.definitions.importedSet(v.operands[0])?.family.includes('DebugInfo') === true);

class SectionWalk {
  section = Section.Capabilities;
  nesting = Nesting.Outside;
  private hasDefinitions = false;

  constructor(private readonly v: Validator) {}

  visit(): void {
    const { v } = this;
    const section = sectionOf(v);
    if (this.nesting === Nesting.Outside) this.visitOutside(section);
    else if (section !== undefined)
      v.fail(
        `this belongs with the ${SECTION_NAMES[section]}, ` +
          `not inside a ${this.nesting >= Nesting.GraphInputs ? 'graph' : 'function'}`,
      );
    else if (this.nesting >= Nesting.GraphInputs) this.visitInGraph();
    else this.visitInFunction();
  }

  private visitOutside(own: Section | undefined): void {
    const { v } = this;
    const { opcode } = v;
    if (isCommentary(v) && this.section >= Section.Globals) return;
    const isGlobal = isVariable(opcode) || opcode === Op.Undef || opcode === Op.PoisonKHR || isCommentary(v);
    const section = own ?? (isGlobal ? Section.Globals : v.fail('this must be inside a function'));
    if (section < this.section)
      v.fail(`the ${SECTION_NAMES[section]} must come before the ${SECTION_NAMES[this.section]}`);
    if (section === Section.MemoryModel && section === this.section) v.fail('a module has only one memory model');
    if (isVariable(opcode) && v.operands[0] === StorageClass.Function)
      v.fail('a Function variable must be inside a function');
    this.section = section;
    if (opcode === Op.Function) this.nesting = Nesting.Parameters;
    if (opcode === Op.GraphARM) this.nesting = Nesting.GraphInputs;
  }

  private visitInFunction(): void {
    const { v, nesting } = this;
    const { opcode } = v;
    const isInBlock = nesting !== Nesting.Parameters && nesting !== Nesting.BetweenBlocks;
    if (opcode === Op.Label || opcode === Op.FunctionEnd) {
      if (isInBlock) v.fail('the block before this has no branch or return at its end');
      if (opcode === Op.FunctionEnd && nesting === Nesting.Parameters && this.hasDefinitions)
        v.fail('a function with no body must come before those that have one');
      this.hasDefinitions ||= opcode === Op.Label;
      this.nesting =
        opcode === Op.FunctionEnd ? Nesting.Outside : nesting === Nesting.Parameters ? Nesting.Variables : Nesting.Phis;
    } else if (opcode === Op.FunctionParameter) {
      if (nesting !== Nesting.Parameters) v.fail('parameters must come right after their OpFunction');
    } else if (isInBlock) this.visitInBlock();
    else if (!isDebugMark(v)) v.fail('this must be inside a block, after an OpLabel');
  }

  private visitInBlock(): void {
    const { v, nesting } = this;
    const { opcode } = v;
    if (nesting === Nesting.AfterMerge) this.checkAfterMerge();
    if (isVariable(opcode)) {
      if (v.operands[0] !== StorageClass.Function)
        v.fail('a variable inside a function must have the storage class Function');
      if (nesting !== Nesting.Variables) v.fail("variables must come first in their function's first block");
    } else if (opcode === Op.Phi) {
      if (nesting !== Nesting.Phis) v.fail("phis must come first in a block, and not in a function's first");
    } else if (opcode === Op.LoopMerge || opcode === Op.SelectionMerge) this.nesting = Nesting.AfterMerge;
    else if (endsBlock(opcode)) this.nesting = Nesting.BetweenBlocks;
    else if (opcode >= Op.GraphInputARM && opcode <= Op.GraphEndARM) v.fail('this must be inside a graph');
    else if (!isDebugMark(v)) this.nesting = Nesting.Block;
  }

  private checkAfterMerge(): void {
    const { v } = this;
    const merge = v.module.instructions[v.index - 1];
    const other = merge.opcode === Op.LoopMerge ? Op.Branch : Op.Switch;
    if (v.opcode !== Op.BranchConditional && v.opcode !== other)
      v.failAt(
        merge,
        `the next instruction must be OpBranchConditional or ${other === Op.Branch ? 'OpBranch' : 'OpSwitch'}`,
      );
  }

  private visitInGraph(): void {
    const { v } = this;
    const { opcode } = v;
    if (opcode === Op.GraphEndARM) {
      if (this.nesting !== Nesting.GraphOutputs) v.fail('a graph must set an output before it ends');
      this.nesting = Nesting.Outside;
      return;
    }
    const nesting =
      opcode === Op.GraphInputARM
        ? Nesting.GraphInputs
        : opcode === Op.GraphSetOutputARM
          ? Nesting.GraphOutputs
          : Nesting.GraphBody;
    if (nesting === Nesting.GraphBody && opcode !== Op.ExtInst && opcode !== Op.CompositeExtract)
      v.fail('this cannot be inside a graph');
    if (nesting < this.nesting) v.fail('a graph takes its inputs first and sets its outputs last');
    this.nesting = nesting;
  }
}

export function checkHeader(v: Validator): void {
  const { version, schema } = v.module;
  const report = (message: string): void => v.diagnostics.add('error', null, message);
  if ((version & 0xff0000ff) !== 0 || version < Version.V1_0 || version > Version.V1_6)
    report(`word 1: 0x${version.toString(16)} is not a version of SPIR-V`);
  else if (version > v.targetVersion)
    report(
      `the module is SPIR-V ${versionName(version)}, but ${v.target} takes at most ${versionName(v.targetVersion)}`,
    );
  if (v.types.all.some(({ depth }) => depth > Limit.ModuleTypeNesting))
    report(`types are nested more than ${Limit.ModuleTypeNesting} deep`);
  if (schema !== 0) report(`word 4: the schema must be 0, not ${schema}`);
}

export function checkSections(v: Validator): void {
  const report = (message: string): void => v.diagnostics.add('error', null, message);
  const walk = new SectionWalk(v);
  // After one instruction out of place, where the next ones stand is anyone's guess.
  v.walk(() => v.diagnostics.errorCount === 0 && walk.visit());
  if (v.diagnostics.errorCount > 0) return;
  if (walk.nesting !== Nesting.Outside)
    report(`the module ends inside a ${walk.nesting >= Nesting.GraphInputs ? 'graph' : 'function'}`);
  if (v.outline.memoryModel === undefined) report('the module has no OpMemoryModel');
  if (v.outline.entryPoints.length === 0 && !v.has(Capability.Linkage) && !v.has(Capability.GraphARM))
    report('the module has no entry point');
}
