import { rules } from '../support/modules.js';

rules(
  'a fragment shader',
  {
    needs: 'ImageGatherExtended',
    stage: 'Fragment',
    decorations: `OpDecorate %uv Location 0 OpDecorate %id Location 1 OpDecorate %id Flat OpDecorate %color Location 0
    OpDecorate %where BuiltIn FragCoord OpDecorate %texture DescriptorSet 0 OpDecorate %texture Binding 0`,
    globals: `%inVec2 = OpTypePointer Input %vec2 %inVec4 = OpTypePointer Input %vec4 %inWord = OpTypePointer Input %u32
    %outVec4 = OpTypePointer Output %vec4 %uv = OpVariable %inVec2 Input %id = OpVariable %inWord Input
    %where = OpVariable %inVec4 Input %color = OpVariable %outVec4 Output %still = OpConstantNull %uvec2
    %image = OpTypeImage %f32 2D 0 0 0 1 Unknown %sampled = OpTypeSampledImage %image
    %toSampled = OpTypePointer UniformConstant %sampled %texture = OpVariable %toSampled UniformConstant`,
    body: `%at = OpLoad %vec2 %uv %t = OpLoad %sampled %texture %here = OpLoad %vec4 %where
    %texel = OpImageSampleImplicitLod %vec4 %t %at Bias|ConstOffset %f1 %still OpStore %color %texel`,
  },
  [
    ['OpDecorate %id Flat', '', 'must be Flat'],
    ['%id Location 1', '%id Location 0', 'already has component 0 of location 0'],
    ['OpDecorate %uv Location 0', '', 'needs a Location'],
    ['%uv Location 0', '%uv Location 0 OpDecorate %uv Component 3', 'small enough to fit'],
    ['%color Location 0', '%color Location 0 OpDecorate %color Flat', 'a fragment output cannot be Flat'],
    ['BuiltIn FragCoord', 'BuiltIn PointCoord', 'must be a vector of 2 32-bit floats'],
    ['BuiltIn FragCoord', 'BuiltIn Position', 'cannot have the built-in Position in Input memory'],
    ['OpExecutionMode %main OriginUpperLeft', '', 'needs OriginUpperLeft or OriginLowerLeft'],
    ['OpStore %color %texel', 'OpStore %where %texel', 'read-only'],
    ['%t %at', '%t %f1', 'at least 2 components'],
    ['Bias|', 'Lod|', 'the operand Lod does not go with'],
    ['|ConstOffset', '|Offset', 'maintenance8'],
    ['2D 0 0 0 1', '2D 0 0 1 1', 'is multisampled'],
    ['2D 0 0 0 1', '2D 0 0 0 2', 'cannot be sampled'],
    ['OpTypeImage %f32', 'OpTypeImage %u32', 'has texels of %uint'],
  ],
);

rules(
  'a mesh shader',
  {
    needs: 'MeshShadingEXT SPV_EXT_mesh_shader',
    stage: 'MeshEXT',
    modes: ['LocalSize 1 1 1', 'OutputVertices 3', 'OutputPrimitivesEXT 1', 'OutputTrianglesEXT'],
    decorations: 'OpDecorate %indices BuiltIn PrimitiveTriangleIndicesEXT',
    globals: '%list = OpTypeArray %uvec3 %u1 %toList = OpTypePointer Output %list %indices = OpVariable %toList Output',
    body: 'OpSetMeshOutputsEXT %u3 %u1 %at = OpCopyObject %toList %indices',
  },
  [
    ['EXT %u3 %u1', 'EXT %u4 %u1', 'OutputVertices of at least 4'],
    ['%uvec3 %u1', '%uvec3 %u2', 'one for each primitive'],
    ['OutputTrianglesEXT', 'OutputLinesEXT', 'needs the mode OutputTrianglesEXT'],
  ],
);

rules(
  'ray tracing',
  {
    needs: 'RayTracingKHR RayQueryKHR SPV_KHR_ray_tracing SPV_KHR_ray_query',
    stage: 'RayGenerationKHR',
    decorations: 'OpDecorate %scene DescriptorSet 0 OpDecorate %scene Binding 0',
    globals: `%tree = OpTypeAccelerationStructureKHR %toTree = OpTypePointer UniformConstant %tree %scene = OpVariable %toTree UniformConstant
    %toPayload = OpTypePointer RayPayloadKHR %vec4 %payload = OpVariable %toPayload RayPayloadKHR
    %rayQuery = OpTypeRayQueryKHR %toQuery = OpTypePointer Private %rayQuery %query = OpVariable %toQuery Private`,
    body: `%s = OpLoad %tree %scene OpTraceRayKHR %s %u0 %u1 %u0 %u0 %u0 %v3 %f1 %v3 %f1 %payload
    %t = OpRayQueryGetIntersectionTKHR %f32 %query %u1`,
  },
  [
    ['%f1 %payload', '%f1 %query', 'RayPayloadKHR or IncomingRayPayloadKHR'],
    ['%u0 %v3', '%u0 %v4', 'a vector of 3 32-bit floats'],
    ['%s %u0', '%s %u3', 'warning: flags that contradict'],
    ['%f32 %query', '%f32 %payload', 'holds a ray query'],
    ['RayGenerationKHR', 'AnyHitKHR', 'which its stage does not have'],
  ],
);

rules(
  'transform feedback',
  {
    needs: 'TransformFeedback GeometryStreams',
    stage: 'Vertex',
    modes: ['Xfb'],
    decorations: `OpDecorate %block Block OpMemberDecorate %block 0 Offset 0 OpMemberDecorate %block 1 Offset 12
    OpDecorate %both Location 0 OpDecorate %both XfbBuffer 0 OpDecorate %both XfbStride 32
    OpDecorate %one Location 2 OpDecorate %one Offset 16 OpDecorate %one XfbBuffer 0 OpDecorate %one XfbStride 32`,
    globals: `%block = OpTypeStruct %vec3 %f32 %toBlock = OpTypePointer Output %block %toFloat = OpTypePointer Output %f32
    %both = OpVariable %toBlock Output %one = OpVariable %toFloat Output`,
  },
  [
    ['OpDecorate %one XfbBuffer 0', '', 'warning: needs an XfbBuffer and an XfbStride'],
    ['OpDecorate %both XfbStride 32', '', 'warning: needs an XfbBuffer and an XfbStride'],
    ['%one XfbStride 32', '%one XfbStride 64', 'warning: already has the XfbStride 32'],
    ['%one Offset 16', '%one Offset 16 OpDecorate %one Stream 1', 'warning: already belongs to the Stream 0'],
    ['%one Offset 16', '%one Offset 12', 'warning: overlap another output'],
    ['1 Offset 12', '1 Offset 8', 'warning: overlap another output'],
    ['1 Offset 12', '1 Offset 12 OpMemberDecorate %block 1 XfbBuffer 1', 'warning: must all have the same XfbBuffer'],
  ],
);

rules(
  'a decoration that a group applies twice',
  {
    stage: 'Vertex',
    decorations: `OpDecorate %group Location 0 %group = OpDecorationGroup OpGroupDecorate %group %out OpGroupDecorate %group %out
    OpDecorate %struct Block`,
    globals: '%struct = OpTypeStruct %f32 %toStruct = OpTypePointer Output %struct %out = OpVariable %toStruct Output',
  },
  [
    ['%struct Block', '%struct Block OpDecorate %out Location 1', 'warning: already has Location'],
    ['%group Location 0', '%group Location 0 OpDecorate %group Location 0', 'already has Location'],
    ['%struct Block', '%struct Block OpMemberDecorate %struct 0 Offset 0', 'only for transform feedback'],
  ],
);
