// Objects of Vulkan's core that the device cannot make. Destroying a null one is valid on any device, and programs with
// an optional path for graphics do it as they clean up.
import { type Handlers, nothing } from './handlers.js';

export const absentCommands: Handlers = {
  vkDestroyFramebuffer: nothing,
  vkDestroyRenderPass: nothing,
  vkDestroySamplerYcbcrConversion: nothing,
};
