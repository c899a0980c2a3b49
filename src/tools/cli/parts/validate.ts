export { validate } from '../../../spirv/validate/index.js';
export { VALIDATE_OPTIONS } from '../../../spirv/validate/options.js';
