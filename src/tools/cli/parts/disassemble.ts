export { DISASSEMBLE_OPTIONS, disassemble } from '../../../spirv/text/disassemble.js';
