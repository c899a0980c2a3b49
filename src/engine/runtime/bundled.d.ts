/** The text of a module, bundled with all that it imports. scripts/bundled-text.mjs resolves these. */
declare module '*?bundled' {
  const text: string;
  export default text;
}
