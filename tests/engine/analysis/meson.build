facts_lib = static_library('drt-test-facts', 'facts.c', dependencies: session_fixture_dep)

runs_dep = declare_dependency(
  link_with: static_library('drt-test-runs', 'runs.c', dependencies: session_fixture_dep),
)

foreach name : ['compare', 'excerpts', 'noise', 'glance', 'graphs', 'hitches', 'memory', 'numbers', 'overhead', 'overview', 'tree', 'tree-counters']
  test(
    name,
    executable('test-' + name, 'test-@0@.c'.format(name), link_with: facts_lib, dependencies: [runs_dep, session_fixture_dep, sqlite_dep]),
    env: test_env,
    protocol: 'tap',
    suite: 'analysis',
    timeout: 300,
  )
endforeach

test(
  'pipelines',
  executable('test-pipelines', 'test-pipelines.c', dependencies: session_fixture_dep),
  depends: drawtime_exe,
  env: test_env,
  protocol: 'tap',
  suite: 'analysis',
  timeout: 300,
)

benchmark(
  'pipelines',
  executable('bench-pipelines', 'bench-pipelines.c', dependencies: session_test_deps),
  timeout: 600,
  verbose: true,
)

benchmark(
  'compare',
  executable('bench-compare', 'bench-compare.c', dependencies: session_test_deps),
  timeout: 600,
  verbose: true,
)
