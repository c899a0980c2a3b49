export { reflect } from '../../../spirv/reflect/index.js';
export { reflectionTable } from '../modules/reflection-table.js';
