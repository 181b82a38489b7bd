subdir('kit')

xcb_dep = dependency('xcb', include_type: 'system')

demo_exe = executable(
  'drawtime-demo',
  'frame.c',
  'main.c',
  'mesh.c',
  'output.c',
  'renderer.c',
  'scene.c',
  'targets.c',
  'window.c',
  kit_glsl.process(
    'shaders/bloom.frag',
    'shaders/cloth.frag',
    'shaders/embers.comp',
    'shaders/embers.frag',
    'shaders/embers.vert',
    'shaders/foliage.frag',
    'shaders/house.frag',
    'shaders/lighthouse.frag',
    'shaders/lighting.frag',
    'shaders/object.vert',
    'shaders/occlusion.comp',
    'shaders/screen.vert',
    'shaders/shadow.vert',
    'shaders/stone.frag',
    'shaders/terrain.frag',
    'shaders/tonemap.frag',
    'shaders/water.frag',
  ),
  dependencies: [glib_dep, kit_dep, m_dep, xcb_dep],
  install: true,
  install_dir: get_option('libexecdir') / 'drawtime',
)
