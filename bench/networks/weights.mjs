/** Gives a function that makes seeded weights. With a layer's `fanIn`, they keep the variance of its input. */
export function weightSource() {
  let state = 1;
  return (shape, fanIn = 1) => {
    const values = new Float32Array(shape.reduce((product, length) => product * length, 1));
    const scale = Math.sqrt(3 / fanIn) / 2 ** 31;
    for (let i = 0; i < values.length; i++) {
      state = (Math.imul(state, 1664525) + 1013904223) | 0;
      values[i] = state * scale;
    }
    return values;
  };
}
