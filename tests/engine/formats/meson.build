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
