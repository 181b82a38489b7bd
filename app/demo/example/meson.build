example_exe = executable(
  'drawtime-dynamic-resolution',
  'dynamic-resolution.c',
  kit_glsl.process('scene.frag', '../shaders/screen.vert'),
  dependencies: [api_dep, kit_dep, m_dep],
)
