// `spvkit/unplugin`: shaders as imports. It has the shape of a plugin made with unplugin, but needs no other package.
import { esbuild } from './esbuild.js';
import { rollup, vite } from './rollup.js';
import { webpack } from './webpack.js';

export { type PluginOptions, SHADER_ENDINGS, type Shader } from './shader.js';
export { esbuild, rollup, vite, webpack };
export default { esbuild, rollup, vite, webpack };
