export { readWgsl } from '../../wgsl/index.js';
