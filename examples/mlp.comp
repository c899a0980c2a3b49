// A perceptron with one hidden layer, on cooperative vectors. Each invocation takes one sample through it.
#version 460
#extension GL_NV_cooperative_vector : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

layout(local_size_x = 64) in;

const uint INPUTS = 16;
const uint HIDDEN = 32;
const uint OUTPUTS = 8;
const uint HALF_BYTES = 2;

// The parameters follow each other in one buffer, the weights row by row. Offsets are in bytes.
const uint HIDDEN_WEIGHTS = 0;
const uint OUTPUT_WEIGHTS = HIDDEN_WEIGHTS + HIDDEN * INPUTS * HALF_BYTES;
const uint HIDDEN_BIASES = OUTPUT_WEIGHTS + OUTPUTS * HIDDEN * HALF_BYTES;
const uint OUTPUT_BIASES = HIDDEN_BIASES + HIDDEN * HALF_BYTES;

layout(binding = 0) readonly buffer Parameters { float16_t parameters[]; };
layout(binding = 1) readonly buffer Samples { float16_t samples[]; };
layout(binding = 2) writeonly buffer Scores { float16_t scores[]; };

layout(push_constant) uniform Batch { uint sampleCount; };

#define LAYER(result, rows, source, columns, weights, biases)        \
  coopVecMatMulAddNV(result, source, gl_ComponentTypeFloat16NV,      \
                     parameters, weights, gl_ComponentTypeFloat16NV, \
                     parameters, biases, gl_ComponentTypeFloat16NV,  \
                     rows, columns, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, columns * HALF_BYTES)

void main() {
  const uint index = gl_GlobalInvocationID.x;
  if (index >= sampleCount) return;

  coopvecNV<float16_t, INPUTS> features;
  coopVecLoadNV(features, samples, index * INPUTS * HALF_BYTES);

  coopvecNV<float16_t, HIDDEN> hidden;
  LAYER(hidden, HIDDEN, features, INPUTS, HIDDEN_WEIGHTS, HIDDEN_BIASES);
  hidden = max(hidden, coopvecNV<float16_t, HIDDEN>(0.0hf));

  coopvecNV<float16_t, OUTPUTS> logits;
  LAYER(logits, OUTPUTS, hidden, HIDDEN, OUTPUT_WEIGHTS, OUTPUT_BIASES);
  coopVecStoreNV(tanh(logits), scores, index * OUTPUTS * HALF_BYTES);
}
