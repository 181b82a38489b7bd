bench_common = static_library(
  'bench-common',
  'median.c',
  'shapes.c',
  include_directories: root_inc,
  dependencies: glib_dep,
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
  'heavy.c',
  'trial.c',
  include_directories: root_inc,
  link_with: bench_common,
  dependencies: [glib_dep, json_dep, m_dep, cc.find_library('csv')],
)
