cli_harness_lib = static_library(
  'drt-cli-harness',
  'cli-harness.c',
  dependencies: record_harness_dep,
)

crashing_driver = shared_module('crashing-driver', 'crashing-driver.c')

foreach name : [
  'attach', 'compare', 'counters', 'doctor', 'language', 'record', 'remote', 'verbs', 'vkcube',
]
  test(
    name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      link_with: cli_harness_lib,
      dependencies: [record_harness_dep, remote_dep],
    ),
    depends: [
      crashing_driver,
      demo_exe,
      drawtime_exe,
      fake_agent_exe,
      fake_nvidia,
      opengl_targets,
      vulkan_checkup,
      vulkan_manifest,
      vulkan_probe,
      workload_exe,
    ],
    env: test_env,
    protocol: 'tap',
    suite: 'app',
    timeout: 300,
  )
endforeach

subdir('opengl')
subdir('games')
subdir('install')
