fuzz_programs = {
  'agent': {'sources': ['agent.c'], 'dependencies': [agent_dep]},
  'engine': {
    'sources': [
      'amd.c',
      'blobs.c',
      'engine.c',
      'formulas.c',
      'link.c',
      'logs.c',
      'messages.c',
      'oa.c',
      'reading.c',
      'sensors.c',
      'session.c',
      '../backends/rgp/container.c',
      '../engine/counters/device.c',
    ],
    'dependencies': [
      drm_backend_dep,
      formats_dep,
      made_up_oa_dep,
      remote_dep,
      session_generator_dep,
      sqlite_dep,
      sqtt_encoder_dep,
      dependency('libzstd', include_type: 'system'),
    ],
  },
}

foreach name, program : fuzz_programs
  fuzz_deps = program['dependencies'] + test_support_dep
  fuzz_lib = static_library(
    'drt-fuzz-' + name,
    'fuzz.c',
    program['sources'],
    c_args: '-DSAMPLES_FOLDER="@0@"'.format(meson.project_source_root() / 'tests/engine/session/samples'),
    dependencies: fuzz_deps,
  )
  test(
    'fuzz-' + name,
    executable(
      'test-' + name,
      'quick.c',
      c_args: '-DCASES="@0@"'.format(meson.current_source_dir() / 'cases'),
      link_with: fuzz_lib,
      dependencies: fuzz_deps,
    ),
    env: test_env,
    protocol: 'tap',
    suite: ['fuzz', 'agent'],
    timeout: 300,
  )
  # "./dev fuzz" builds it, with clang.
  executable(
    'fuzz-' + name,
    'libfuzzer.c',
    link_with: fuzz_lib,
    link_args: '-fsanitize=fuzzer',
    dependencies: fuzz_deps,
    build_by_default: false,
  )
endforeach
