const NOT_YET = 'which are not supported yet';

// biome-ignore format: a table
const FEATURES: readonly (readonly [RegExp, string])[] = [
  [/^(f16|[iu](64)?)?(sampler|image|texture)([123]D|Cube|Buffer|Shadow$)|^sampler$|^(f16|[iu])?subpass(Input|Load)/, `images and samplers, ${NOT_YET}`],
  [/^(texture($|Size|Lod|Proj|Grad|Offset|Gather|Query|Samples)|texelFetch|image(Load|Store|Size|Samples|Atomic)|sparse(Texture|Texel|Image))/, `images and samplers, ${NOT_YET}`],
  [/^(rayQuery|accelerationStructure|gl_RayFlags|gl_RayQuery)/, `ray queries, ${NOT_YET}`],
  [/^(atomic_uint|atomicCounter)/, 'atomic counters, which Vulkan does not have'],
  [/^([fiu]coopmatNV|coopMat(Load|Store|MulAdd)NV)$/, 'GL_NV_cooperative_matrix, which is not supported yet'],
  [/^vector$/, 'GL_EXT_long_vector, which is not supported yet'],
  [/^(un)?packFloat(8|16)xfe\dm\dEXT$/, 'the long-vector forms of GL_EXT_ocp_microscaling_types, which are not supported yet'],
  [/^spirv_(type|decorate|execution_mode|storage_class)/, "the part of GL_EXT_spirv_intrinsics beyond 'spirv_instruction', which is not supported yet"],
  [/^(discard|dFd[xy]|fwidth|interpolateAt|Emit(Stream)?Vertex|End(Stream)?Primitive|gl_(Position|PointSize|Frag|Vertex|Instance|Tess|Front))/, `the graphics stages, ${NOT_YET}`],
  [/^(flat|smooth|noperspective|centroid|sample|patch|invariant)$/, `the graphics stages, ${NOT_YET}`],
];

/** The part of GLSL that a name belongs to, where that part is missing here, and why it is. */
export function unsupportedFeature(name: string): string | null {
  return FEATURES.find(([pattern]) => pattern.test(name))?.[1] ?? null;
}
