// A broad set of TensorFlow.js's operations, on shapes that do not fill their tiles.
import tf from '@tensorflow/tfjs-core';

const words = (text) => text.trim().split(/\s+/);
const each = (names, call) => Object.fromEntries(words(names).map((name) => [name, () => call(tf[name])]));

/** Gives functions by name, each of which makes one tensor. `random` makes a tensor of a given shape. */
export function operations(random) {
  const [x, y, row, square] = [random([13, 21]), random([13, 21]), random([21]), random([21, 21])];
  const [image, filter, depthwise] = [random([2, 11, 9, 6]), random([3, 3, 6, 5]), random([3, 3, 6, 1])];
  const [positive, mask] = [tf.add(tf.abs(x), 0.5), tf.greater(x, 0)];
  const indices = tf.tensor1d([4, 0, 12, 7, 3], 'int32');
  const pairs = tf.tensor2d([1, 2, 12, 20, 0, 0], [3, 2], 'int32');
  return {
    ...each('abs neg ceil floor round sign exp expm1 sin cos atan sinh cosh tanh asinh erf', (f) => f(x)),
    ...each('sigmoid softplus relu relu6 elu selu leakyRelu step square softmax logSoftmax', (f) => f(x)),
    ...each('log log1p sqrt rsqrt reciprocal', (f) => f(positive)),
    ...each('add sub mul maximum minimum squaredDifference atan2 prelu less greaterEqual', (f) => f(x, row)),
    ...each('div pow mod', (f) => f(positive, tf.add(tf.abs(y), 0.5))),
    ...each('sum mean max min prod argMax argMin logSumExp cumsum cumprod reverse', (f) => f(x, 1)),
    all: () => tf.all(tf.greater(x, -1.5), 0),
    any: () => tf.any(tf.greater(x, 1.5), 0),
    ...each('maxPool avgPool', (f) => f(image, 3, 2, 'same')),
    ...each('concat stack addN', (f) => f([x, y])),
    where: () => tf.where(mask, x, y),
    clipByValue: () => tf.clipByValue(x, -0.5, 0.5),
    cast: () => tf.cast(tf.mul(x, 10), 'int32'),
    transpose: () => tf.transpose(x),
    transpose4d: () => tf.transpose(image, [3, 1, 0, 2]),
    slice: () => tf.slice(image, [0, 2, 1, 1], [2, 5, 5, 3]),
    stridedSlice: () => tf.stridedSlice(x, [1, 0], [12, 20], [2, 3]),
    tile: () => tf.tile(x, [2, 3]),
    pad: () => tf.pad(row, [[2, 5]], 1),
    mirrorPad: () => tf.mirrorPad(row, [[2, 5]], 'reflect'),
    gather: () => tf.gather(x, indices),
    gatherND: () => tf.gatherND(x, pairs),
    scatterND: () => tf.scatterND(pairs, tf.slice(row, 0, 3), [13, 21]),
    oneHot: () => tf.oneHot(indices, 13),
    bincount: () => tf.bincount(indices, tf.slice(row, 0, 5), 13),
    unsortedSegmentSum: () => tf.unsortedSegmentSum(tf.slice(x, 0, 5), indices, 13),
    topk: () => tf.topk(x, 4).values,
    matMul: () => tf.matMul(x, square),
    matMulTransposed: () => tf.matMul(x, y, true),
    matMulOfVector: () => tf.matMul(random([1, 300]), random([300, 7])),
    matMulOfLongRows: () => tf.matMul(random([4, 2100]), random([2100, 20])),
    matMulInBatches: () => tf.matMul(random([3, 70, 36]), random([3, 36, 68])),
    einsum: () => tf.einsum('ij,kj->ik', x, y),
    conv1d: () => tf.conv1d(random([1, 20, 4]), random([3, 4, 8]), 1, 'same'),
    conv2d: () => tf.conv2d(image, filter, 1, 'same'),
    conv2dDilated: () => tf.conv2d(image, filter, 1, 'valid', 'NHWC', 2),
    conv2dTranspose: () => tf.conv2dTranspose(image, random([3, 3, 4, 6]), [2, 22, 18, 4], 2, 'same'),
    conv3d: () => tf.conv3d(random([1, 5, 5, 5, 2]), random([2, 2, 2, 2, 3]), 1, 'same'),
    depthwiseConv2d: () => tf.depthwiseConv2d(image, depthwise, 2, 'same'),
    dilation2d: () => tf.dilation2d(image, tf.squeeze(depthwise), 1, 'same'),
    batchNorm: () => tf.batchNorm(x, y, positive, y),
    localResponseNormalization: () => tf.localResponseNormalization(image, 2),
    depthToSpace: () => tf.depthToSpace(random([1, 3, 3, 8]), 2),
    resizeBilinear: () => tf.image.resizeBilinear(image, [17, 14]),
    resizeNearestNeighbor: () => tf.image.resizeNearestNeighbor(image, [22, 18]),
    // On any device, the WebGPU back end gives zeros if an image's index is not below the number of boxes.
    cropAndResize: () => tf.image.cropAndResize(image, [[0.1, 0.2, 0.8, 0.9]], [0], [5, 5]),
    flipLeftRight: () => tf.image.flipLeftRight(image),
    fft: () => tf.real(tf.spectral.fft(tf.complex(x, y))),
  };
}
