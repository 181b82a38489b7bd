foreach name : ['counter-formats', 'csv', 'import', 'report', 'traces']
  test(
    name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: session_fixture_dep),
    env: test_env,
    protocol: 'tap',
    suite: 'formats',
    timeout: 300,
  )
endforeach

benchmark(
  'import',
  executable('bench-import', 'bench-import.c', dependencies: test_support_dep),
  depends: drawtime_exe,
  env: test_env,
  timeout: 600,
  verbose: true,
)
