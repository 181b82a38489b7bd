driver_deps = [ui_dep, desktop_dep, session_fixture_dep, runs_dep]
driver_dep = declare_dependency(
  link_with: static_library('drt-test-driver', 'driver.c', dependencies: driver_deps),
  dependencies: [driver_deps, test_apis_dep],
)
driver_programs = [
  drawtime_exe,
  window_exe,
  demo_exe,
  fake_agent_exe,
  vulkan_agent,
  vulkan_manifest,
  vulkan_probe,
  workload_exe,
]

foreach name : [
  'access',
  'attaching',
  'compare',
  'counters',
  'exchange',
  'failures',
  'frame-kinds',
  'inspecting',
  'overview-page',
  'library',
  'pipelines',
  'memory',
  'recording',
  'shortcuts',
  'templates',
  'trace-files',
]
  test(
    name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: driver_dep),
    depends: driver_programs,
    env: test_env,
    protocol: 'tap',
    suite: 'ui',
    timeout: 300,
  )
endforeach

test(
  'counter-files',
  executable('test-counter-files', 'test-counter-files.c', dependencies: [driver_dep, oa_kernel_dep]),
  depends: [vulkan_agent, vulkan_checkup, vulkan_manifest, vulkan_probe],
  env: test_env,
  protocol: 'tap',
  suite: 'ui',
  timeout: 300,
)

benchmark(
  'window',
  executable('bench-window', 'bench-window.c', dependencies: driver_dep),
  depends: driver_programs,
  env: test_env,
  timeout: 600,
  verbose: true,
)

benchmark(
  'pages',
  executable('bench-pages', 'bench-pages.c', dependencies: driver_dep),
  env: test_env,
  timeout: 600,
  verbose: true,
)
