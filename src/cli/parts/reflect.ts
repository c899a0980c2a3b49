export { reflect } from '../../reflect/index.js';
export { reflectionTable } from '../reflection-table.js';
