fake_agent_exe = executable('fake-agent', 'fake-agent.c', dependencies: [glib_dep, wire_dep])

record_harness_deps = [record_dep, analysis_dep, test_support_dep]
record_harness_dep = declare_dependency(
  link_with: static_library('drt-record-harness', 'harness.c', dependencies: record_harness_deps),
  dependencies: [record_harness_deps, test_apis_dep],
)

foreach name : ['counters', 'discovery', 'flight', 'launch', 'mirror', 'protocol', 'recorder']
  test(
    name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      dependencies: [record_harness_dep, sqlite_dep],
    ),
    depends: [fake_agent_exe, vulkan_manifest],
    env: test_env,
    protocol: 'tap',
    suite: 'record',
    timeout: 300,
  )
endforeach

test(
  'stored-language',
  executable('test-language', 'test-language.c', dependencies: [record_harness_dep, remote_dep]),
  depends: catalogues,
  env: test_env,
  protocol: 'tap',
  suite: 'record',
)

benchmark(
  'recorder',
  executable('bench-recorder', 'bench-recorder.c', dependencies: record_harness_dep),
  depends: [fake_agent_exe, vulkan_manifest],
  env: test_env,
  timeout: 300,
)
