export { withDebugInfo } from '../../debug-info/index.js';
