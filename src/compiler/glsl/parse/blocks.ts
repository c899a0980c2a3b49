import { ERROR, type Type } from '../../semantics/types.js';
import {
  type BlockDeclaration,
  claimBlockName,
  declareBuffer,
  declareReference,
  defineBuffer,
  defineBufferType,
} from '../check/blocks.js';
import type { Context } from '../check/context.js';
import { declareSpecialBlock } from '../check/memories.js';
import { type Qualifiers, Storage } from '../check/qualifiers.js';
import { Meaning } from '../check/records.js';
import { TokenKind } from '../preprocess/tokens.js';
import type { Parser } from './parser.js';
import { parseLengths, parseMembers } from './types.js';

function refuse(context: Context, { name, members, instance }: BlockDeclaration, reason: string): void {
  context.error(name, reason);
  for (const each of instance ? [instance] : members) context.poison(each.name);
}

function declareBlock(context: Context, declaration: BlockDeclaration): void {
  const { qualifiers, name } = declaration;
  claimBlockName(context, qualifiers, name);
  const { storage } = qualifiers;
  const declare = storage === Storage.Special ? declareSpecialBlock : context.registry.storages[storage]?.declareBlock;
  if (storage === Storage.Uniform || storage === Storage.Buffer) declareBuffer(context, declaration, null);
  else if (declare) declare(context, declaration);
  else refuse(context, declaration, "a block needs a storage qualifier, such as 'uniform', 'buffer', 'in' or 'out'");
}

/** From the name of a block to its semicolon. */
export function parseBlock(parser: Parser, qualifiers: Qualifiers): void {
  const { context } = parser;
  const name = parser.takeName();
  const reference = qualifiers.layoutItem('buffer_reference') ? declareReference(context, qualifiers, name) : null;
  if (reference && parser.accept(TokenKind.Semicolon)) return;
  const members = parseMembers(parser);
  const instance = parser.at(TokenKind.Identifier) ? { name: parser.takeName(), lengths: parseLengths(parser) } : null;
  const declaration = { qualifiers, name, members, instance };
  const builtIn = name.text.startsWith('gl_') ? context.predeclared(name) : null;
  if (context.scopes.depth > 0) {
    refuse(context, declaration, 'a block must be declared outside functions');
  } else if (builtIn?.meaning === Meaning.Block) {
    context.dialect.require(builtIn.gate, name, `'${name.text}'`);
    builtIn.redeclare(context, declaration);
  } else if (reference) {
    declareBuffer(context, declaration, reference);
  } else {
    const declare = qualifiers.layout.find(({ rule }) => rule.declareBlock)?.rule.declareBlock ?? declareBlock;
    declare(context, declaration);
  }
  parser.expect(TokenKind.Semicolon);
}

/** A block without a name that is the type of a member, as in a heap block. */
export function parseInlineBuffer(parser: Parser, qualifiers: Qualifiers): Type {
  const { context } = parser;
  const name = { ...parser.span(), text: '', word: -1 };
  const declaration = { qualifiers, name, members: parseMembers(parser), instance: null };
  context.dialect.require(['GL_EXT_structured_descriptor_heap'], name, 'a block inside another');
  if (qualifiers.storage !== Storage.Buffer && qualifiers.storage !== Storage.Uniform) {
    context.error(name, "a block inside another must be 'uniform' or 'buffer'");
    return ERROR;
  }
  if (!qualifiers.layoutItem('buffer_reference')) return defineBufferType(context, declaration);
  const reference = context.types.reference(context.types.struct(''));
  defineBuffer(context, reference.element, declaration);
  context.features.deviceAddresses = true;
  return reference;
}
