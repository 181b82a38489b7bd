egl_dep = dependency('egl', include_type: 'system')

gl_workload = executable(
  'gl-workload',
  'workload/drawing.c',
  'workload/main.c',
  'workload/process.c',
  'workload/stage.c',
  include_directories: root_inc,
  dependencies: [egl_dep, gl_headers_dep, threads_dep],
)
