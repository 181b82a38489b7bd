egl_dep = dependency('egl', include_type: 'system')

gl_workload = executable(
  'gl-workload',
  'workload/drawing.c',
  'workload/main.c',
  'workload/process.c',
  'workload/stage.c',
  include_directories: root_inc,
  dependencies: [egl_dep, gl_headers_dep, threads_dep],
  # The stand-in brings most of EGL only once it has started.
  link_args: '-Wl,-z,lazy',
)

stand_in_egl = shared_module(
  'stand-in-egl',
  'stand-in-egl.c',
  include_directories: root_inc,
  dependencies: [egl_headers_dep, gl_headers_dep],
  link_args: '-Wl,-Bsymbolic',
)

x11_dep = dependency('x11', include_type: 'system')
window_programs = [
  executable('gl-linked', 'window.c', dependencies: [gl_dep, x11_dep]),
  executable('gl-looking-up', 'window.c', c_args: '-DLOOKS_UP', dependencies: [gl_headers_dep, x11_dep]),
  shared_module('gl-plug-in', 'window.c', dependencies: [gl_dep, x11_dep]),
]

foreach suffix, args : {'': []} + (has_32_bit_agent ? {'-32': ['-m32']} : {})
  window_programs += executable(
    'bystander' + suffix,
    'bystander.c',
    c_args: args,
    link_args: args,
    link_with: shared_library(
      'bystander' + suffix,
      'bystander.c',
      c_args: args + '-DIS_LIBRARY',
      link_args: args,
    ),
  )
endforeach

gl_take_dep = declare_dependency(
  link_with: static_library('drt-gl-take', 'gl-take.c', dependencies: [test_support_dep, analysis_dep]),
  dependencies: [test_support_dep, analysis_dep],
)

gl_scenes_test = executable('test-scenes', 'test-scenes.c', dependencies: gl_take_dep)
foreach part : ['trees', 'times', 'process']
  test(
    'opengl-' + part,
    gl_scenes_test,
    args: ['-p', '/' + part],
    depends: [drawtime_exe, opengl_targets, gl_workload, stand_in_egl],
    env: test_env,
    protocol: 'tap',
    suite: 'agent',
    timeout: 300,
  )
endforeach

test(
  'opengl-preload',
  executable(
    'test-preload',
    'test-preload.c',
    c_args: has_32_bit_agent ? '-DHAS_32_BITS' : [],
    dependencies: gl_take_dep,
  ),
  depends: [drawtime_exe, opengl_targets, window_programs],
  env: test_env,
  protocol: 'tap',
  suite: 'agent',
  timeout: 300,
)
