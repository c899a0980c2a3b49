export { OPTIMIZE_OPTIONS, optimize } from '../../../spirv/optimize/index.js';
