test(
  'games',
  executable(
    'test-games',
    'test-games.c',
    'direct3d.c', # empty here, but lint must know it
    link_with: cli_harness_lib,
    dependencies: record_harness_dep,
  ),
  depends: [drawtime_exe, fake_agent_exe, opengl_targets, painter_exe, vulkan_checkup, vulkan_manifests, vulkan_probe],
  env: test_env,
  protocol: 'tap',
  suite: 'app',
  timeout: 600,
)
