// `spvkit-glslc` and `spvkit-glslang`, with only what a plain compile needs.
export { runGlslang } from '../stand-ins/glslang.js';
export { runGlslc } from '../stand-ins/glslc.js';
