// A link of version 1, as it was first made, and what it means. People hold such links: never change this file.
export const FRAGMENT =
  '#v1.eJw1kE1uGzEMha9CcGUHgjMZd1HISTBBgGSXFm13dWFoNLRKWJYG-hk3MXyKbgv0Fr1AbtKTFFKdHR-Bx-89HjH6HDShxMtLeAyvf15_E_z99XPtOhN8HmfNHLqe3cDOlHlS4TomH5QhAYHUsDkETnQLk7KZogQVgnq-3i7b29Xa-YlC4IHg4e7-y4dPcAPtolmtXaf9fsyJoDv4sKugTeQXmrVz2DqIWlmadX1mm9jNjPW9sht2k9cqsXcbHubAg4SJ9DLP4Ximf-Vh8eMbXNyceSs4rR0KtMqZrExpeTDRosCY_stzDhSYVDCUUOKU7U65q0WLAgdWlnTZGhvLFRTox8R7fiGUKWQqxh4lhlxA5FJ4_ujZFUttgQLZjTlFlEesRSNKLLfPT4Vm0aDEKwGtgKWAdyXdSBrqtsGTwJj76vxcqe8F6u-kd2_8Kp7yvqcQ33bB9zkmlFtlY5EUs63d6ptQ4MR0QFmyW8LTPyIjrTg';

export const SESSION = {
  source:
    '// Größe ✓\n@group(0) @binding(0) var<storage, read_write> values: array<f32>;\noverride FACTOR = 2.0;\n@compute @workgroup_size(2) fn scale(@builtin(global_invocation_id) id: vec3u) { values[id.x] *= FACTOR; }\n',
  language: 'wgsl',
  stage: 'compute',
  target: 'vulkan1.2',
  dialect: 'glslang',
  optimize: true,
  tab: 'run',
  entryPoint: 'scale',
  inputs: {
    groups: '2',
    'binding 0.0': '1, 2, 3, 4',
    'spec 0': '10',
  },
  subgroupSize: 8,
  check: true,
  checkNumbers: true,
  robust: false,
  result: 'values',
  view: 'table',
};
