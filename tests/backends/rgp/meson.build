test(
  'rgp',
  executable(
    'test-rgp',
    'test-rgp.c',
    'container.c',
    dependencies: [amd_backend_dep, formats_dep, test_support_dep],
  ),
  depends: drawtime_exe,
  env: test_env,
  protocol: 'tap',
  suite: 'formats',
  timeout: 300,
)

test(
  'radv-traces',
  executable(
    'test-radv-traces',
    'test-radv-traces.c',
    link_with: cli_harness_lib,
    dependencies: [radv_shim_dep, record_harness_dep],
  ),
  depends: [drawtime_exe, fake_agent_exe, vulkan_checkup, vulkan_manifest, workload_exe],
  env: test_env,
  protocol: 'tap',
  suite: 'app',
  timeout: 300,
)
