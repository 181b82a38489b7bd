bench_common = static_library(
  'bench-common',
  'heavy.c',
  'median.c',
  'shapes.c',
  include_directories: root_inc,
  dependencies: [glib_dep, cc.find_library('csv')],
)

bench_workload_exe = executable(
  'drawtime-bench-workload',
  'load.c',
  'workload.c',
  kit_glsl.process('shaders/load.comp', 'shaders/load.frag', 'shaders/load.vert'),
  link_with: bench_common,
  dependencies: [glib_dep, json_dep, kit_dep, m_dep, threads_dep],
)

bench_exe = executable(
  'drawtime-bench',
  'bench.c',
  'trial.c',
  include_directories: root_inc,
  link_with: bench_common,
  dependencies: [glib_dep, json_dep, m_dep],
)

foreach name, programs : {'demo': [demo_exe], 'bench': [bench_exe, bench_workload_exe]}
  test(
    name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      link_with: bench_common,
      dependencies: [m_dep, test_support_dep, xcb_dep],
    ),
    depends: programs + [drawtime_exe, vulkan_agent],
    env: test_env,
    protocol: 'tap',
    suite: 'bench',
    timeout: 300,
  )
endforeach
