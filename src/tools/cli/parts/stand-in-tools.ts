// What the stand-ins load when a flag asks for it.
export { assemble, compile, disassemble, preprocess, validate } from '../stand-ins/tools.js';
