radv_shim_dep = declare_dependency(
  compile_args: '-DRADV_ICD="@0@"'.format(lavapipe_icd.replace('lvp_icd', 'radeon_icd')),
)

counted_lib = static_library('drt-counted', 'counted.c', 'expected.c', dependencies: take_deps)

foreach name : ['statistics', 'hardware', 'radv']
  test(
    'counters-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      link_with: [counted_lib, take_lib],
      dependencies: [take_deps, radv_shim_dep],
      # ThreadSanitizer looks for its options in it.
      export_dynamic: true,
    ),
    depends: [drawtime_exe, vulkan_manifest, vulkan_probe, workload_exe, fault_layer],
    env: test_env,
    protocol: 'tap',
    suite: 'agent',
    timeout: 600,
  )
endforeach
