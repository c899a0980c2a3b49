// Writes a random kernel as GLSL, with each statement on a line of its own.
import { SUBGROUP_SIZE, WORDS } from './kernels.js';

const SCOPES = ['Invocation', 'Subgroup', 'Workgroup', 'Device'].map((name) => `gl_Scope${name}`);

function semanticsOf({ scope, classes, releases, acquires, available, visible }) {
  const order = `${acquires ? 'Acquire' : ''}${releases ? 'Release' : ''}`;
  const flags = [order, available && 'MakeAvailable', visible && 'MakeVisible'].filter(Boolean);
  const mask = (prefix, names) => names.map((name) => prefix + name).join(' | ') || '0';
  return `${SCOPES[scope]}, ${mask('gl_StorageSemantics', classes)}, ${mask('gl_Semantics', flags)}`;
}

function conditionOf({ group, subgroup, index, except }) {
  return [
    group !== undefined && `group == ${group}`,
    subgroup !== undefined && `me / ${SUBGROUP_SIZE} == ${subgroup}`,
    index !== undefined && `me == ${index}`,
    except !== undefined && `me != ${except}`,
  ]
    .filter(Boolean)
    .join(' && ');
}

function textOf(statement) {
  const { op, word, qualifier = '', value, execution } = statement;
  const place = word && `${word.storage === 'Shared' ? 's' : `b${qualifier}`}[${word.index}]`;
  if (op === 'write') return `${place} = ${value}`;
  if (op === 'read') return `seen = 3 * seen + ${place}`;
  const semantics = semanticsOf(statement);
  return {
    store: `atomicStore(${place}, ${value}, ${semantics})`,
    load: `seen = 3 * seen + atomicLoad(${place}, ${semantics})`,
    add: `seen = 3 * seen + atomicAdd(${place}, ${value}, ${semantics})`,
    fence: `memoryBarrier(${semantics})`,
    barrier: `controlBarrier(${SCOPES[execution]}, ${semantics})`,
    arrive: `controlBarrierArrive(${SCOPES[execution]}, ${semantics})`,
    wait: `controlBarrierWait(${SCOPES[execution]}, ${semantics})`,
  }[op];
}

/** Gives the text, and the line of the first statement. Each qualifier has a view of the one buffer. */
export function sourceOf({ isVulkan, size, statements }) {
  const qualifiers = new Set(['', ...statements.map(({ qualifier = '' }) => qualifier)]);
  const head = [
    '#version 460',
    ...['KHR_memory_scope_semantics', 'KHR_shader_subgroup_ballot', 'EXT_split_barrier', 'EXT_null_initializer'].map(
      (name) => `#extension GL_${name} : require`,
    ),
    isVulkan ? '#pragma use_vulkan_memory_model' : '',
    `layout(local_size_x = ${size}) in;`,
    'layout(binding = 0) buffer Results { uint results[]; };',
    ...[...qualifiers].map((name) => `layout(binding = 1) ${name} buffer B${name} { uint b${name}[${WORDS}]; };`),
    `shared uint s[${WORDS}] = {};`,
    'void main() {',
    // A subgroup operation has the engine run one subgroup at a time.
    '  uint me = gl_LocalInvocationIndex, group = gl_WorkGroupID.x, seen = subgroupBroadcastFirst(0u);',
  ];
  const body = statements.map((statement) => {
    const condition = conditionOf(statement.who);
    return `  ${condition && `if (${condition}) `}${textOf(statement)};`;
  });
  const source = [...head, ...body, '  results[gl_GlobalInvocationID.x] = seen;', '}', ''].join('\n');
  return { source, firstLine: head.length + 1 };
}
