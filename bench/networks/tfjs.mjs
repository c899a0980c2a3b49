// Two small networks in TensorFlow.js, with seeded weights. `navigator.gpu` must be set before this is imported.
import tf from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-backend-cpu';
import '@tensorflow/tfjs-backend-webgpu';
import { operations } from './tfjs-operations.mjs';
import { weightSource } from './weights.mjs';

/** A stem, then a residual block and a separable block at each of two scales, and a classifier. */
function convolutional(weights, { side = 64, width = 32 }) {
  const convolution = (size, from, to, strides = 1) => {
    const [filter, bias] = [weights([size, size, from, to], size * size * from), weights([to], 100)];
    return (x) => tf.fused.conv2d({ x, filter, bias, strides, pad: 'same', activation: 'relu' });
  };
  const residual = (channels) => {
    const [first, second] = [convolution(3, channels, channels), convolution(3, channels, channels)];
    return (x) => tf.add(x, second(first(x)));
  };
  const separable = (channels) => {
    const [filter, pointwise] = [weights([3, 3, channels, 1], 9), convolution(1, channels, 2 * channels)];
    return (x) => pointwise(tf.relu6(tf.depthwiseConv2d(x, filter, 1, 'same')));
  };
  const pool = (x) => tf.maxPool(x, 2, 2, 'valid');
  const layers = [convolution(3, 3, width, 2), residual(width), separable(width), pool];
  layers.push(residual(2 * width), separable(2 * width));
  const [image, classes] = [weights([1, side, side, 3]), weights([4 * width, 100], 4 * width)];
  const features = () => layers.reduce((x, layer) => layer(x), image);
  return () => tf.softmax(tf.matMul(tf.mean(features(), [1, 2]), classes));
}

/** Attention with four heads and a feed-forward layer, each after a normalisation. */
function transformer(weights, { tokens = 128, width = 128 }) {
  const heads = 4;
  const dense = (from, to) => {
    const [b, bias] = [weights([from, to], from), weights([to], 100)];
    return (a) => tf.fused.matMul({ a, b, bias });
  };
  const normalised = (x) => {
    const { mean, variance } = tf.moments(x, -1, true);
    return tf.mul(tf.sub(x, mean), tf.rsqrt(tf.add(variance, 1e-5)));
  };
  const byHead = (x) => tf.transpose(tf.reshape(x, [tokens, heads, -1]), [1, 0, 2]);
  const gelu = (x) => tf.mul(tf.mul(x, 0.5), tf.add(tf.erf(tf.mul(x, Math.SQRT1_2)), 1));
  const [query, key, value, output] = Array.from({ length: 4 }, () => dense(width, width));
  const [up, down, input] = [dense(width, 4 * width), dense(4 * width, width), weights([tokens, width])];
  const attend = (x) => {
    const scores = tf.matMul(byHead(query(x)), byHead(key(x)), false, true);
    const mixed = tf.matMul(tf.softmax(tf.mul(scores, (width / heads) ** -0.5)), byHead(value(x)));
    return output(tf.reshape(tf.transpose(mixed, [1, 0, 2]), [tokens, width]));
  };
  return () => {
    const x = tf.add(input, attend(normalised(input)));
    return tf.add(x, down(gelu(up(normalised(x)))));
  };
}

const NETWORKS = { convolutional, transformer };

// Left on, this would keep operations on small tensors away from the device.
tf.env().set('WEBGPU_CPU_FORWARD', false);

/** Gives a function that runs the network on WebGPU, or else on the library's own CPU back end. */
export async function load(name, isOnWebGpu, sizes = {}) {
  if (!(await tf.setBackend(isOnWebGpu ? 'webgpu' : 'cpu'))) throw new Error('the back end did not start');
  const next = weightSource();
  const weights = (shape, fanIn) => tf.tensor(next(shape, fanIn), shape);
  const outputs = name === 'operations' ? operations(weights) : { output: NETWORKS[name](weights, sizes) };
  return async () => {
    const results = {};
    for (const [key, compute] of Object.entries(outputs)) {
      const tensor = tf.tidy(compute);
      results[key] = await tensor.data();
      tensor.dispose();
    }
    return results;
  };
}
