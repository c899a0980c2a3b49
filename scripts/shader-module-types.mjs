/** The text of `spvkit/client`, which tells TypeScript what importing a shader gives. */
export function shaderModuleTypes(endings) {
  const declare = (pattern) => `declare module '${pattern}' {
  const shader: import('spvkit/unplugin').Shader;
  export const spirv: typeof shader.spirv;
  export const reflection: typeof shader.reflection;
  export const wgsl: typeof shader.wgsl;
  export const layouts: typeof shader.layouts;
  export default shader;
}
`;
  return [...endings.map((ending) => `*.${ending}`), '*?spirv', '*&spirv', '*?wgsl', '*&wgsl'].map(declare).join('');
}
