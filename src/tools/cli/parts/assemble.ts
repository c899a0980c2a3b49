export { ASSEMBLE_OPTIONS, assemble } from '../../../spirv/text/assemble.js';
