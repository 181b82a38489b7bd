test(
  'api',
  executable(
    'test-api',
    'test-api.c',
    '../../workloads/sanitizers.c',
    kit_glsl.process('count.comp'),
    dependencies: [api_dep, kit_dep, test_support_dep],
    export_dynamic: true,
  ),
  depends: [drawtime_exe, example_exe, vulkan_manifest],
  env: test_env,
  protocol: 'tap',
  suite: 'agent',
  timeout: 300,
)
