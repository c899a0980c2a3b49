export { withDebugInfo } from '../../../compiler/debug-info/index.js';
