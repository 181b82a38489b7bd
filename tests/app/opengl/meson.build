egl_dep = dependency('egl', include_type: 'system')

painter_exe = executable(
  'painter',
  'painter.c',
  dependencies: [egl_dep, dependency('opengl', include_type: 'system'), glib_dep],
)
vendor_driver = shared_module('vendor', 'vendor.c', dependencies: [egl_headers_dep, gl_headers_dep])

test(
  'opengl-programs',
  executable(
    'test-opengl-programs',
    'test-opengl-programs.c',
    link_with: cli_harness_lib,
    dependencies: record_harness_dep,
  ),
  depends: [
    drawtime_exe,
    fake_agent_exe,
    opengl_targets,
    painter_exe,
    vendor_driver,
    vulkan_checkup,
    vulkan_manifests,
    vulkan_probe,
    workload_exe,
  ],
  env: test_env,
  protocol: 'tap',
  suite: 'app',
  timeout: 300,
)
