subdir('faults')

take_deps = [test_support_dep, analysis_dep, record_dep, test_apis_dep, vulkan_dep]
take_lib = static_library(
  'drt-take',
  'checks.c',
  'checks-tree.c',
  'script.c',
  'take.c',
  dependencies: take_deps,
)

foreach name : ['binds', 'newer']
  test(
    'vulkan-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      dispatch[0],
      link_with: vulkan_lib,
      dependencies: [agent_dep, test_support_dep, vulkan_headers_dep],
    ),
    env: test_env,
    protocol: 'tap',
    suite: 'agent',
  )
endforeach

# The parts of a long program are separate tests, so that they run side by side.
programs = {
  'scenes': ['commands', 'buffers', 'passes', 'queues', 'objects', 'drivers'],
  'trees': ['trees', 'names'],
  'times': ['heavy', 'clocks'],
  'frames': ['frames', 'settings'],
  'lifetimes': ['lifetimes'],
  'memory': ['memory'],
  'pipelines': ['pipelines', 'indirect'],
  'process': ['process', 'recorder', 'library'],
}
foreach name, parts : programs
  program = executable(
    'test-' + name,
    'test-@0@.c'.format(name),
    link_with: take_lib,
    dependencies: take_deps,
    # ThreadSanitizer looks for its options in it.
    export_dynamic: true,
  )
  foreach part : parts
    test(
      'vulkan-' + part,
      program,
      args: ['-p', '/' + part],
      depends: [drawtime_exe, vulkan_manifest, workload_exe, fault_layer],
      env: test_env,
      protocol: 'tap',
      suite: 'agent',
      timeout: 600,
    )
  endforeach
endforeach
