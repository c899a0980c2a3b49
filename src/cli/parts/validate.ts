export { validate } from '../../validate/index.js';
export { VALIDATE_OPTIONS } from '../../validate/options.js';
