// NonSemantic.Shader.DebugInfo: what each operand must refer to.

import { isConstant, isVariable } from '../../definitions.js';
import type { ExtendedSet } from '../../extended.js';
import { Op } from '../../generated/enums.js';
import { instructionNames } from '../../grammar-names.js';
import type { Instruction } from '../../module.js';
import { Kind } from '../../types.js';
import type { Validator } from '../validator.js';

interface Referent {
  readonly text: string;
  /** `name` is that of a debug instruction without `Debug`, and empty for any other. */
  readonly test: (name: string, target: Instruction, v: Validator) => boolean;
}

const named = (text: string, pattern: RegExp): Referent => ({ text, test: (name) => pattern.test(name) });

const isNumber: Referent['test'] = (_, { opcode, type }, v) =>
  isConstant(opcode) && v.types.get(type).kind === Kind.Int && v.types.get(type).isScalar;

const referents = (): Readonly<Record<string, Referent>> => ({
  s: { text: 'an OpString', test: (_, { opcode }) => opcode === Op.String },
  n: { text: 'an integer constant', test: isNumber },
  z: {
    text: 'an integer constant or a DebugInfoNone',
    test: (name, target, v) => name === 'InfoNone' || isNumber(name, target, v),
  },
  t: named('a debug type', /^(Type|InfoNone)/),
  r: {
    text: 'a debug type or void',
    test: (name, { opcode }) => opcode === Op.TypeVoid || /^(Type|InfoNone)/.test(name),
  },
  b: named('a DebugTypeBasic', /^TypeBasic$/),
  f: named('a DebugSource', /^Source$/),
  p: named('a lexical scope', /^(CompilationUnit|Function|LexicalBlock|LexicalBlockDiscriminator|TypeComposite)$/),
  i: named('a DebugInlinedAt', /^InlinedAt$/),
  l: named('a DebugLocalVariable', /^LocalVariable$/),
  e: named('a DebugExpression', /^Expression$/),
  F: named('a DebugFunction', /^Function$/),
  T: named('a DebugTypeFunction', /^TypeFunction$/),
  U: named('a DebugCompilationUnit', /^CompilationUnit$/),
  V: named('a DebugTypeVector', /^TypeVector$/),
  v: {
    text: 'a variable or a parameter',
    test: (_, { opcode }) => isVariable(opcode) || opcode === Op.FunctionParameter,
  },
  d: { text: 'an OpFunction', test: (_, { opcode }) => opcode === Op.Function },
});

/** A letter of `referents` for each operand, or a dot for any. */
// biome-ignore format: a table
const OPERANDS: Readonly<Record<string, string>> = {
  CompilationUnit: 'nnfn', Source: 'ss', SourceContinued: 's', TypeBasic: 'sznn', TypePointer: 'tnn',
  TypeQualifier: 'tn', TypeArray: 't', TypeVector: 'bn', TypeMatrix: 'Vn', TypeVectorIdEXT: 'tn',
  TypeCooperativeMatrixKHR: 'tnnnn', Typedef: 'stfnnp', TypeFunction: 'nr', TypeEnum: 'stfnnpnn',
  TypeComposite: 'snfnnpszn', TypeMember: 'stfnnnzn', TypeInheritance: 'tnnn', TypeTemplateParameter: 'st.fnn',
  GlobalVariable: 'stfnnps.n', FunctionDeclaration: 'sTfnnpsn', Function: 'sTfnnpsnn', FunctionDefinition: 'Fd',
  LexicalBlock: 'fnnps', LexicalBlockDiscriminator: 'fnp', Scope: 'pi', InlinedAt: 'npi', LocalVariable: 'stfnnpnn',
  InlinedVariable: 'li', Declare: 'lve', Value: 'l.e', Operation: 'n', ImportedEntity: 'snf.nnp', Line: 'fnnnn',
  BuildIdentifier: 'sn', StoragePath: 's', EntryPoint: 'FUss',
};

const IN_FUNCTIONS = /^(Scope|NoScope|Declare|Value|Line|NoLine|FunctionDefinition)$/;

let known: ReturnType<typeof referents> | undefined;

export function checkDebugInfo(v: Validator, set: ExtendedSet): void {
  const nameOf = ({ opcode, operands }: Instruction): string => {
    const isDebug =
      (opcode === Op.ExtInst || opcode === Op.ExtInstWithForwardRefsKHR) &&
      v.definitions.importedSet(operands[0]) === set;
    return (isDebug && instructionNames(set).get(operands[1])?.[0].slice('Debug'.length)) || '';
  };
  const name = nameOf(v.instruction);
  if (name === '') return;
  if (v.result.opcode !== Op.TypeVoid) v.fail('the result must be void', v.result.id);
  if (IN_FUNCTIONS.test(name) !== (v.body !== null))
    v.fail(`Debug${name} must be ${v.body ? 'outside' : 'inside'} a function`);
  known ??= referents();
  const letters = OPERANDS[name] ?? '';
  for (let i = 2; i < v.operands.length; i++) {
    const referent: Referent | undefined = known[letters[i - 2]];
    if (referent && !referent.test(nameOf(v.definition(i)), v.definition(i), v))
      v.reject(i, `must be ${referent.text}`);
  }
  if (name !== 'Line') return;
  const [firstLine = 0, lastLine = firstLine, firstColumn = 0, lastColumn = firstColumn] = [3, 4, 5, 6].map((i) =>
    v.integer(i),
  );
  if (lastLine < firstLine || (lastLine === firstLine && lastColumn < firstColumn))
    v.fail('this range ends before it starts');
}
