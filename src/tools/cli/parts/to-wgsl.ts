export { convertFile } from '../compile/convert.js';
