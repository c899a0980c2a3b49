// What the first release left in `localStorage`, and the link that it made of the same page. Never change this file.
export const KEY = 'spvkit-playground-draft';

export const STORED =
  '{"source":"#version 460\\n// Größe ✓\\nlayout(binding = 0) buffer Values { float values[]; };\\nlayout(push_constant) uniform P { float scale; };\\nlayout(constant_id = 0) const float BIAS = 0.01;\\nvoid main() { values[gl_GlobalInvocationID.x] = values[gl_GlobalInvocationID.x] * scale + BIAS; }","language":"glsl","stage":"compute","target":"vulkan1.3","dialect":"spirv-tools","optimize":false,"tab":"run","entryPoint":"","inputs":{"groups":"3","binding 0.0":"1, 2, 3","binding 0.1":"random:64x64","binding 0.2":"zeros:32x64","push n":"64","push k":"64","push scale":"10","spec 0":"0.5"},"subgroupSize":8,"check":true,"checkNumbers":false,"robust":false,"result":"","view":"table"}';

export const SHARED =
  '#v1.eJyFUktKA0EQvUrRbozGOIkxSMSFIkg2IghuVEJPp2ds7Kka-jN-Qk7hVvAWXsCbeBKrJzGSlbt-r-rVq0_PhafolBZjsdVo5w0hDEfZHe7vw4X7-vz60PD9_naHVr5QDNu5wZnBEk4g60Aei0I7uJE2ag9zKCzJAE0Lb--PYXG81tXRP0wVoQ8SQwcimoJcBVdrlVfS6g3Jb_bUzJZ2LbFKP5ucXie2l_VZ0RDnVNLgdocLrhoo7fTCUi7thONKBh5tct57vmfZfxk7y3Zgt_XhrkRXWIlllGXaVGm9ZYa7a6Giqo5BMxOkK3Vgqon2UWK_d8DkzHAplVhfG9fsBSLrmac6mMq8coVCWq-TOuckF5GDGoN7uSKDScfYIFt4MZ6L0lGs-SVS7d9z8B6Y6Xdh0IVNvp9KSpxRNR4Nn0fDjeCAg6_akR8fDJaxdCdApv_Q4wZqF5O8srSBWitIzlnvUCwYx7xt77od66gr1INWrA8u6hW4jFXO_2w9tKM8-vAHtY92NXNj9BO_eC3suPgBH2Xgcg';
