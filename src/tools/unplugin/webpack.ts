import { fileURLToPath } from 'node:url';
import { asksForAsset, checkPluginOptions, filterOf, type PluginOptions } from './shader.js';

export interface WebpackPlugin {
  apply(compiler: { options: { module: { rules: unknown[] } } }): void;
}

export function webpack(options: PluginOptions = {}): WebpackPlugin {
  checkPluginOptions(options);
  const rule = {
    test: filterOf(options),
    resourceQuery: (query: string) => !asksForAsset(query),
    // `new URL('kernel.comp', import.meta.url)` asks for the file too.
    dependency: { not: ['url'] },
    type: 'javascript/esm',
    use: { loader: fileURLToPath(new URL('webpack-loader.cjs', import.meta.url)), options },
  };
  return { apply: (compiler) => void compiler.options.module.rules.push(rule) };
}
