foreach name : ['catalogue', 'formulas', 'schedule']
  test(
    name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      'device.c',
      dependencies: [counters_dep, glib_dep, m_dep],
    ),
    env: test_env,
    protocol: 'tap',
    suite: 'counters',
    timeout: 300,
  )
endforeach

# The allocator is wrapped, to fail on demand.
test(
  'starved',
  executable(
    'test-starved',
    'test-starved.c',
    dependencies: [counters_dep, glib_dep],
    link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup',
  ),
  env: test_env,
  protocol: 'tap',
  suite: 'counters',
)
