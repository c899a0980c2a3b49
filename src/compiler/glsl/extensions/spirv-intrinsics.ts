// The syntax in which a shader spells SPIR-V for itself. `check/intrinsics.ts` has the calls of its instructions.

import { type Capability, Op } from '../../../spirv/generated/enums.js';
import { scalarWords } from '../../../spirv/literals.js';
import {
  type Expression,
  InstructionSet,
  isKnown,
  Kind,
  type Needs,
  Operation,
  TypeName,
  Word,
} from '../../semantics/tree.js';
import {
  BOOL,
  ERROR,
  F16,
  F32,
  F64,
  integerOf,
  isIntegerScalar,
  Trait,
  type Type,
  TypeKind,
  VOID,
  vectorOf,
} from '../../semantics/types.js';
import { qualifier } from '../builtins/define.js';
import type { Instruction } from '../check/intrinsics.js';
import { stringValue } from '../check/literals.js';
import { type QualifierRule, Site, Storage } from '../check/qualifiers.js';
import { type Family, Meaning, type NameTable } from '../check/records.js';
import type { Name } from '../check/scopes.js';
import { typeName } from '../check/type-names.js';
import { parseOperand } from '../parse/expressions.js';
import type { Parser } from '../parse/parser.js';
import { parseList } from '../parse/qualifiers.js';
import type { QualifierSyntax, TypeSyntax } from '../parse/syntax.js';
import { atType, parseType } from '../parse/types.js';
import { TokenKind } from '../preprocess/tokens.js';

const GATE = ['GL_EXT_spirv_intrinsics'];
const REQUIREMENTS = ['extensions', 'capabilities'];
const INSTRUCTION = [...REQUIREMENTS, 'id', 'set'];

function parseString(parser: Parser): string {
  if (!parser.at(TokenKind.String)) parser.fail('a string');
  const text = stringValue(parser.token);
  parser.advance();
  return text;
}

function parseNumberOf(parser: Parser, what: string): number {
  const operand = parseOperand(parser);
  const { value } = operand;
  const number = value.kind === Kind.Constant && isIntegerScalar(value.type) ? Number(value.bits) : -1;
  if ((number < 0 || number > 0x7fff_ffff) && value.type !== ERROR)
    parser.context.error(operand, `expected the number of ${what}`);
  return Math.max(number, 0);
}

function parseLiteral(parser: Parser): number[] {
  const operand = parseOperand(parser);
  const { value } = operand;
  if (value.kind === Kind.Constant && value.type.kind === TypeKind.Scalar) return scalarWords(value.bits);
  if (value.type !== ERROR) parser.context.error(operand, 'expected a scalar constant');
  return [];
}

/** A constant, or with `takesVariables` also a global variable. */
function parseId(parser: Parser, takesVariables: boolean): Expression {
  const { scopes } = parser.context;
  const named = takesVariables && parser.at(TokenKind.Identifier) ? scopes.find(parser.token.word) : null;
  if (named?.value?.kind === Kind.Reference && named.depth === 0) {
    parser.advance();
    return named.value;
  }
  const operand = parseOperand(parser);
  return isKnown(operand.value) ? operand.value : parser.context.error(operand, 'expected a constant');
}

/** A parenthesised list of `key = value` items, and of others that `parseOther` reads. */
function parseArguments(parser: Parser, keys: readonly string[], parseOther: (() => void) | null): Instruction {
  let id = -1;
  let set: string | null = null;
  let extensions: string[] = [];
  let capabilities: Capability[] = [];
  const seen = new Set<string>();
  parser.context.features.spelledAt ||= parser.start;
  const parseBracketed = <Item>(parseItem: () => Item): Item[] =>
    parseList(parser, TokenKind.LeftBracket, TokenKind.RightBracket, parseItem);
  parseList(parser, TokenKind.LeftParen, TokenKind.RightParen, () => {
    const key = parser.token.text;
    if (parseOther && parser.peek() !== TokenKind.Assign) return parseOther();
    if (!keys.includes(key)) parser.fail(keys.map((each) => `'${each}'`).join(' or '));
    if (seen.size === seen.add(key).size) parser.context.error(parser.span(), `'${key}' is repeated`);
    parser.advance();
    parser.expect(TokenKind.Assign);
    if (key === 'id') id = parseNumberOf(parser, 'an instruction');
    else if (key === 'set') set = parseString(parser) || null;
    else if (key === 'extensions') extensions = parseBracketed(() => parseString(parser));
    else capabilities = parseBracketed(() => parseNumberOf(parser, 'a capability'));
  });
  return { id, set, needs: { extensions, capabilities } };
}

function parseInstruction(parser: Parser, keyword: Name, parseOther: (() => void) | null): Instruction {
  const instruction = parseArguments(parser, INSTRUCTION, parseOther);
  if (instruction.id < 0) parser.context.error(keyword, `'${keyword.text}' needs an 'id'`);
  else if (instruction.set === null && instruction.id > 0xffff)
    parser.context.error(keyword, 'an opcode can be at most 65535');
  return instruction;
}

type Operands = readonly (number | string | Expression)[];

/** An enumerant and its operands. What it asks of a device holds for the whole module. */
function parseEnumerant(
  parser: Parser,
  keyword: Name,
  noun: string,
  parseOne: ((parser: Parser) => Operands) | null,
): Operands {
  const all: (number | string | Expression)[] = [];
  const needs: Needs = parseArguments(parser, REQUIREMENTS, () => {
    if (all.length === 0) all.push(parseNumberOf(parser, noun));
    else all.push(...(parseOne ?? parser.fail("')'"))(parser));
  }).needs;
  if (all.length === 0) parser.context.error(keyword, `'${keyword.text}' needs the number of ${noun}`);
  parser.context.features.needs.push(needs);
  return all;
}

const decorating = (sites: Site, parseOne: (parser: Parser) => Operands): QualifierSyntax => ({
  sites,
  hasSyntax: true,
  parse(parser, qualifiers, keyword) {
    qualifiers.decorations = [
      ...(qualifiers.decorations ?? []),
      parseEnumerant(parser, keyword, 'a decoration', parseOne),
    ];
  },
});

const settingMode = (parseOne: (parser: Parser) => Operands): QualifierSyntax => ({
  sites: Site.Shader,
  hasSyntax: true,
  parse: (parser, _, keyword) =>
    parser.context.modes.add(...parseEnumerant(parser, keyword, 'an execution mode', parseOne)),
});

function parseTypeOperand(parser: Parser): Expression[] {
  const { start } = parser;
  if (parser.token.text === 'spirv_id') {
    parser.advance();
    return [parseId(parser, false)];
  }
  if (atType(parser)) {
    const type = parseType(parser);
    if (!parser.at(TokenKind.LeftParen)) return [new TypeName(type)];
    parser.pendingType = { type, start };
  }
  return parseLiteral(parser).map((word) => new Word(word));
}

function spell(operand: Expression): string {
  if (operand.kind === Kind.Word) return `${operand.value}`;
  if (operand.kind === Kind.TypeName) return typeName(operand.named);
  if (operand.kind === Kind.Spec) return `spirv_id ${operand.name || `#${operand.serial}`}`;
  if (operand.kind !== Kind.Constant) return '';
  return `spirv_id ${typeName(operand.type)}(${operand.parts?.map(spell) ?? operand.bits})`;
}

const RAY_STATES = [Op.TypeRayQueryKHR, Op.TypeHitObjectEXT, Op.TypeHitObjectNV];
const HANDLES = [Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage, Op.TypeAccelerationStructureKHR, Op.TypeTensorARM];

/** The type that GLSL has for an instruction, if any. A module may not declare one of these twice. */
function plainType(opcode: Op, [first, second]: readonly Expression[]): Type | undefined {
  const [width, last] = [first, second].map((operand) => (operand?.kind === Kind.Word ? operand.value : -1));
  if (opcode === Op.TypeBool) return BOOL;
  if (opcode === Op.TypeFloat && !second) return [F16, F32, F64].find(({ format }) => format.width === width);
  if (opcode === Op.TypeInt && [8, 16, 32, 64].includes(width)) return integerOf(width, last === 1);
  const isVector = opcode === Op.TypeVector && first?.kind === Kind.TypeName && first.named.kind === TypeKind.Scalar;
  return isVector && last >= 2 && last <= 4 ? vectorOf(first.named, last) : undefined;
}

function parseIntrinsicType(parser: Parser, keyword: Name): Type {
  const operands: Expression[] = [];
  const { id, set, needs } = parseInstruction(parser, keyword, () => {
    operands.push(...parseTypeOperand(parser));
  });
  const plain = set === null ? plainType(id, operands) : undefined;
  if (plain) {
    parser.context.features.needs.push(needs);
    parser.context.dialect.storageOnly &= ~plain.traits;
    return plain;
  }
  const definition =
    set === null
      ? new Operation(VOID, id, operands)
      : new Operation(VOID, Op.ExtInst, [new TypeName(VOID), new InstructionSet(set), new Word(id), ...operands]);
  const { opcode } = definition;
  const traits = RAY_STATES.includes(opcode)
    ? Trait.Opaque | Trait.RayState
    : HANDLES.includes(opcode)
      ? Trait.Opaque
      : Trait.None;
  const name = `spirv_type(${[...(set ? [`set = "${set}"`] : []), `id = ${id}`, ...operands.map(spell)].join(', ')})`;
  return parser.context.types.intrinsic(name, definition.needing(needs), traits);
}

function names(): NameTable {
  const decorated = Site.Anywhere & ~(Site.Shader | Site.StageInput | Site.StageOutput | Site.BlockDefaults);
  const rules: Record<string, QualifierRule | QualifierSyntax> = {
    spirv_by_reference: { sites: Site.Parameter },
    spirv_literal: { sites: Site.Parameter },
    spirv_instruction: {
      sites: Site.Result,
      hasSyntax: true,
      parse(parser, qualifiers, keyword) {
        qualifiers.instruction = parseInstruction(parser, keyword, null);
      },
    },
    spirv_execution_mode: settingMode(parseLiteral),
    spirv_execution_mode_id: settingMode((parser) => [parseId(parser, false)]),
    spirv_decorate: decorating(decorated, parseLiteral),
    spirv_decorate_id: decorating(decorated & ~(Site.StructMember | Site.BlockMember | Site.IoMember), (parser) => [
      parseId(parser, true),
    ]),
    spirv_decorate_string: decorating(decorated, (parser) => [parseString(parser)]),
    spirv_storage_class: {
      sites: Site.Special,
      storage: Storage.Special,
      hasSyntax: true,
      parse(parser, qualifiers, keyword) {
        const [storageClass = 0] = parseEnumerant(parser, keyword, 'a storage class', null);
        // Only the shader knows what the class allows.
        qualifiers.memory = { storageClass: Number(storageClass), check: () => {} };
      },
    },
  };
  const type: TypeSyntax = { meaning: Meaning.TypeSyntax, gate: GATE, parse: parseIntrinsicType };
  return {
    ...Object.fromEntries(Object.entries(rules).map(([name, rule]) => [name, qualifier(rule, GATE)])),
    spirv_type: type,
  };
}

export function spirvIntrinsics(): Family {
  return {
    title: 'Other',
    extensions: {
      [GATE[0]]: { summary: 'instructions, types, storage classes, decorations and modes, by their numbers' },
    },
    names: { pattern: /^spirv_/, create: names },
  };
}
