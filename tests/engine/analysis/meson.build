facts_lib = static_library('drt-test-facts', 'facts.c', dependencies: session_fixture_dep)

foreach name : ['glance', 'graphs', 'hitches', 'memory', 'numbers', 'overview', 'tree', 'tree-counters']
  test(
    name,
    executable('test-' + name, 'test-@0@.c'.format(name), link_with: facts_lib, dependencies: [session_fixture_dep, sqlite_dep]),
    env: test_env,
    protocol: 'tap',
    suite: 'analysis',
    timeout: 300,
  )
endforeach
