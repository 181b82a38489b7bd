test(
  'planted',
  executable('test-planted', 'test-planted.c', dependencies: test_support_dep),
  depends: [demo_exe, drawtime_exe, fake_nvidia, fault_layer, vulkan_manifest, vulkan_probe],
  env: test_env,
  protocol: 'tap',
  suite: 'app',
  timeout: 600,
)
