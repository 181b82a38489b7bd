bench_common = static_library(
  'bench-common',
  'heavy.c',
  'median.c',
  'shapes.c',
  include_directories: root_inc,
  dependencies: [glib_dep, cc.find_library('csv')],
)

bench_rig = static_library(
  'bench-rig',
  'rig.c',
  kit_glsl.process('shaders/load.comp', 'shaders/load.frag', 'shaders/load.vert'),
  dependencies: [glib_dep, kit_dep],
)

bench_workload_exe = executable(
  'drawtime-bench-workload',
  'load.c',
  'screen.c',
  'vulkan.c',
  'workload.c',
  objects: demo_exe.extract_objects('window.c'),
  link_with: [bench_common, bench_rig],
  dependencies: [glib_dep, json_dep, kit_dep, m_dep, threads_dep, xcb_dep],
)

bench_opengl_exe = executable(
  'drawtime-bench-opengl',
  'opengl.c',
  'workload.c',
  include_directories: root_inc,
  link_with: bench_common,
  dependencies: [
    dependency('egl', include_type: 'system'),
    dependency('opengl', include_type: 'system'),
    glib_dep,
    json_dep,
    m_dep,
  ],
)

benchmark(
  'dormant',
  drawtime_exe,
  args: [
    'run',
    '--',
    executable(
      'drawtime-bench-dormant',
      'dormant.c',
      link_with: bench_rig,
      dependencies: [glib_dep, kit_dep],
    ),
  ],
  depends: vulkan_manifest,
  timeout: 300,
)

bench_exe = executable(
  'drawtime-bench',
  'bench.c',
  'trial.c',
  include_directories: root_inc,
  link_with: bench_common,
  dependencies: [glib_dep, json_dep, m_dep],
)

foreach name, programs : {'demo': [demo_exe], 'bench': [bench_exe, bench_opengl_exe, bench_workload_exe]}
  test(
    name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      link_with: bench_common,
      dependencies: [m_dep, test_support_dep, xcb_dep],
    ),
    depends: programs + [drawtime_exe, vulkan_agent, vulkan_manifest],
    env: test_env,
    protocol: 'tap',
    suite: 'bench',
    timeout: 300,
  )
endforeach
