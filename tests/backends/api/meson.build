# The example again, with what the sanitizers must know of the driver.
example_exe = executable(
  'example',
  'keep-driver.c',
  '../../workloads/sanitizers.c',
  dependencies: example_dep,
  export_dynamic: true,
  link_args: '-Wl,--wrap=kit_close',
)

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
  depends: vulkan_manifest,
  env: test_env,
  protocol: 'tap',
  suite: 'agent',
  timeout: 300,
)

test(
  'example',
  executable(
    'test-example',
    'test-example.c',
    link_with: take_lib,
    dependencies: [api_dep, take_deps],
    export_dynamic: true,
  ),
  depends: [drawtime_exe, example_exe, vulkan_manifest],
  env: test_env,
  protocol: 'tap',
  suite: 'agent',
  timeout: 300,
)
