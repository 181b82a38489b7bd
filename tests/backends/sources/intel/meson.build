i915_headers_dep = dependency('libdrm', include_type: 'system').partial_dependency(
  compile_args: true,
  includes: true,
)
made_up_oa_deps = [intel_backend_dep, i915_headers_dep, test_support_dep]
made_up_oa_dep = declare_dependency(
  link_with: static_library('drt-test-oa', 'made-up.c', 'reading.c', dependencies: made_up_oa_deps),
  dependencies: made_up_oa_deps,
)
oa_kernel_dep = declare_dependency(
  sources: files('kernel.c'),
  link_args: ['-Wl,--wrap=ioctl', '-Wl,--wrap=read'],
  dependencies: made_up_oa_dep,
)

oa_tests = {
  'import': {'depends': [drawtime_exe]},
  'reports': {},
  'sets': {'dependencies': [machine_dep], 'depends': [drawtime_exe]},
  'stream': {
    'dependencies': [oa_kernel_dep, record_harness_dep, remote_dep],
    'depends': [fake_agent_exe, vulkan_manifest, vulkan_probe],
  },
}
foreach name, needs : oa_tests
  test(
    'oa-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      dependencies: [made_up_oa_dep, needs.get('dependencies', [])],
    ),
    depends: needs.get('depends', []),
    env: test_env,
    protocol: 'tap',
    suite: 'intel',
    timeout: 300,
  )
endforeach

benchmark(
  'oa',
  executable('bench-oa', 'bench-oa.c', dependencies: made_up_oa_dep),
  env: test_env,
  verbose: true,
)
