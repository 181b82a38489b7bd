example_dep = declare_dependency(
  sources: [files('dynamic-resolution.c'), kit_glsl.process('scene.frag', '../shaders/screen.vert')],
  dependencies: [api_dep, kit_dep, m_dep],
)
executable('drawtime-dynamic-resolution', dependencies: example_dep)
