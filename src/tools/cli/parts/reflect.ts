export { reflect } from '../../../spirv/reflect/index.js';
export { reflectionTable } from '../reflection-table.js';
