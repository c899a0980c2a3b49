export { OPTIMIZE_OPTIONS, optimize } from '../../optimize/index.js';
