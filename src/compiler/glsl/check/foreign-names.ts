const OLD_OPENGL = 'OpenGL, and not to GLSL for Vulkan';
const HLSL = 'HLSL, which is not supported';

const FEATURES: readonly (readonly [RegExp, string])[] = [
  [/^(atomic_uint|atomicCounter|memoryBarrierAtomicCounter)/, 'atomic counters, which Vulkan does not have'],
  [/^gl_(VertexID|InstanceID)$/, "OpenGL: Vulkan has 'gl_VertexIndex' and 'gl_InstanceIndex'"],
  [/^gl_(Front(Secondary)?Color|DepthRange|NumSamples|TexCoord|Vertex$|Normal|Color$|\w*Matrix)/, OLD_OPENGL],
  [/^(ftransform|noise[1-4]|shadow[12]D\w*)$/, OLD_OPENGL],
  [/^(cbuffer|groupshared|(RW)?(StructuredBuffer|ByteAddressBuffer|Texture[123]D))$/, HLSL],
  [/^(float|half|uint)[234](x[234])?$/, HLSL],
];

/** The language or the API that a name belongs to, where that is not GLSL for Vulkan. */
export function unsupportedFeature(name: string): string | null {
  return FEATURES.find(([pattern]) => pattern.test(name))?.[1] ?? null;
}
