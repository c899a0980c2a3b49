// Blocks in shared memory. All of them lie over the same bytes.

import { Capability, Decoration, StorageClass } from '../../../spirv/generated/enums.js';
import { Version } from '../../../spirv/target.js';
import { addDecoration, Variable } from '../../semantics/program.js';
import { Trait, TypeKind } from '../../semantics/types.js';
import { type BlockDeclaration, bindBlock, defineMembers, layOutBlock, typeOfBlock } from '../check/blocks.js';
import type { Context } from '../check/context.js';
import { checkSite, Site, Storage } from '../check/qualifiers.js';
import type { Family } from '../check/records.js';

const GATE = ['GL_EXT_shared_memory_block'];

class SharedBlocks {
  readonly variables: Variable[] = [];

  constructor(context: Context) {
    context.atLink(() => {
      if (context.looseShared)
        context.error(context.looseShared, 'a shader with shared blocks cannot have shared variables outside them');
      if (this.variables.length > 1) for (const variable of this.variables) addDecoration(variable, Decoration.Aliased);
    });
  }
}

function declareSharedBlock(context: Context, declaration: BlockDeclaration): void {
  const { qualifiers, name, members, instance } = declaration;
  const block = context.types.struct(name.text);
  context.dialect.require(GATE, name, 'a shared block');
  context.requireTarget(Version.V1_4, name, 'a shared block');
  checkSite(context, qualifiers, Site.SharedBlock);
  defineMembers(context, block, members, Site.SharedMember, name);
  layOutBlock(context, block, declaration);
  const variable = new Variable(
    instance?.name.text ?? '',
    typeOfBlock(context, block, instance),
    StorageClass.Workgroup,
    name.start,
  );
  if (variable.type.kind === TypeKind.Array) context.error(name, 'Vulkan has no arrays of shared blocks');
  else if (variable.type.traits & Trait.Unsized) context.error(name, 'an array in shared memory needs a length');
  variable.needs = { capabilities: [Capability.WorkgroupMemoryExplicitLayoutKHR] };
  context.stateOf(SharedBlocks).variables.push(variable);
  bindBlock(context, variable, declaration);
}

export function sharedBlocks(): Family {
  return {
    title: 'Memory',
    extensions: {
      [GATE[0]]: { summary: 'blocks in shared memory, which alias each other' },
      GL_EXT_uniform_buffer_unsized_array: { summary: 'a last member of unknown length in a uniform block' },
      GL_EXT_shader_64bit_indexing: { summary: 'buffers of more than 4 GB, 64-bit indices and `length64()`' },
    },
    names: {},
    storages: { [Storage.Shared]: { declareBlock: declareSharedBlock } },
  };
}
