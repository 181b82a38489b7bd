cli_harness_lib = static_library(
  'drt-cli-harness',
  'cli-harness.c',
  dependencies: record_harness_dep,
)

foreach name : ['counters', 'record', 'verbs', 'vkcube']
  test(
    name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      link_with: cli_harness_lib,
      dependencies: record_harness_dep,
    ),
    depends: [drawtime_exe, fake_agent_exe, vulkan_manifest, vulkan_probe, demo_exe],
    env: test_env,
    protocol: 'tap',
    suite: 'app',
    timeout: 300,
  )
endforeach
