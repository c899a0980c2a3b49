export { readWgsl } from '../../../compiler/wgsl/index.js';
