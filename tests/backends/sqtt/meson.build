sqtt_deps = [amd_backend_dep, test_support_dep]
sqtt_encoder_dep = declare_dependency(
  link_with: static_library('drt-test-sqtt', 'encoder.c', 'traces.c', dependencies: sqtt_deps),
  dependencies: sqtt_deps,
)

sqtt_tests = {'sqtt': {}, 'sqtt-verbs': {'depends': drawtime_exe}}
if get_option('gui')
  sqtt_tests += {'waves-page': {'dependencies': driver_dep}}
endif
foreach name, needs : sqtt_tests
  test(
    name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      dependencies: [sqtt_encoder_dep, needs.get('dependencies', [])],
    ),
    depends: needs.get('depends', []),
    env: test_env,
    protocol: 'tap',
    suite: 'sqtt',
    timeout: 300,
  )
endforeach

benchmark(
  'sqtt',
  executable('bench-sqtt', 'bench-sqtt.c', dependencies: sqtt_encoder_dep),
  timeout: 600,
  verbose: true,
)
