test(
  'limits',
  executable(
    'test-limits',
    'test-limits.c',
    link_with: cli_harness_lib,
    dependencies: record_harness_dep,
  ),
  depends: [
    drawtime_exe,
    executable('greedy-agent', 'greedy-agent.c', dependencies: [agent_dep, glib_dep]),
    fake_agent_exe,
    vulkan_manifest,
    workload_exe,
  ],
  env: test_env,
  protocol: 'tap',
  suite: 'app',
  timeout: 300,
)
