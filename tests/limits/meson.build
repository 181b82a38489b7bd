greedy_program = executable(
  'greedy-program',
  'greedy-program.c',
  dependencies: [agent_dep, glib_dep],
)

test(
  'library-limits',
  executable(
    'test-library-limits',
    'test-library-limits.c',
    '../engine/counters/device.c',
    dependencies: [remote_dep, session_fixture_dep, sqlite_dep, sqtt_encoder_dep],
  ),
  depends: greedy_program,
  env: test_env,
  protocol: 'tap',
  suite: 'app',
  timeout: 300,
)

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
    executable(
      'greedy-opencl',
      'greedy-opencl.c',
      dependencies: [glib_dep, opencl_headers_dep, opencl_loader_dep],
    ),
    fake_agent_exe,
    greedy_program,
    opencl_agent,
    vulkan_manifest,
    workload_exe,
  ],
  env: test_env,
  protocol: 'tap',
  suite: 'app',
  timeout: 300,
)
