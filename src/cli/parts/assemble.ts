export { ASSEMBLE_OPTIONS, assemble } from '../../text/assemble.js';
