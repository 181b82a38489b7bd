session_generator_dep = declare_dependency(
  link_with: static_library('drt-session-generator', 'generate.c', 'generate-pages.c', dependencies: session_dep),
  dependencies: session_dep,
)

foreach name, source : {'session': 'bench.c', 'counters': 'bench-counters.c', 'library': 'bench-library.c', 'memory': 'bench-memory.c'}
  benchmark(
    name,
    executable('bench-' + name, source, dependencies: [session_generator_dep, formats_dep]),
    timeout: 600,
    verbose: true,
  )
endforeach

session_test_deps = [session_generator_dep, formats_dep, test_support_dep]
session_fixture_dep = declare_dependency(
  link_with: static_library('drt-session-fixture', 'counter-fixture.c', 'fixture.c', 'pipeline-fixture.c', dependencies: session_test_deps),
  dependencies: session_test_deps,
)

foreach name : ['contents', 'costs', 'damage', 'events', 'file', 'flight', 'formula-files', 'formats', 'library', 'passes']
  test(
    name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      c_args: '-DSAMPLES="@0@"'.format(meson.current_source_dir() / 'samples'),
      dependencies: [session_fixture_dep, sqlite_dep],
    ),
    env: test_env,
    protocol: 'tap',
    suite: 'session',
    timeout: 300,
  )
endforeach
