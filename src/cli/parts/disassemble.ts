export { DISASSEMBLE_OPTIONS, disassemble } from '../../text/disassemble.js';
