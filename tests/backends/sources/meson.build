machine_deps = [backends_dep, test_apis_dep, test_support_dep]
machine_dep = declare_dependency(
  link_with: static_library('drt-test-machine', 'machine.c', dependencies: machine_deps),
  dependencies: machine_deps,
)

clock_spy = shared_module('clock-spy', 'clock-spy.c', dependencies: amdgpu_headers_dep)

fake_nvidia = [
  shared_library('cuda', 'fake-cuda.c', soversion: '1'),
  shared_library(
    'nvidia-ml',
    'fake-nvidia.c',
    soversion: '1',
    include_directories: root_inc,
    dependencies: glib_dep,
  ),
]

source_tests = {
  'fdinfo': {},
  'metrics': {},
  'nvidia': {'link_with': fake_nvidia},
  'shim': {'depends': [clock_spy, drawtime_exe, demo_exe, vulkan_manifest, vulkan_probe]},
  'sysfs': {},
  'users': {'link_with': fake_nvidia, 'depends': [drawtime_exe]},
}
foreach name, needs : source_tests
  test(
    name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      link_with: needs.get('link_with', []),
      dependencies: [machine_dep, radv_shim_dep, record_harness_dep],
    ),
    depends: needs.get('depends', []),
    env: test_env,
    protocol: 'tap',
    suite: 'sources',
    timeout: 300,
  )
endforeach

subdir('intel')
