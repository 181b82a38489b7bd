fuzz_programs = {
  'agent': {
    'sources': ['agent.c', 'host.c', gl_dispatch[0]],
    'objects': opengl_agent.extract_all_objects(recursive: false),
    'wrapped': ['fopen64', 'open64'],
    'dependencies': [agent_dep, gl_headers_dep],
  },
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
      'shaders.c',
      'system.c',
      'words.c',
      '../../app/cli.c',
      '../../app/range.c',
      '../../app/recording-options.c',
      '../../app/task.c',
      '../backends/rgp/container.c',
      '../engine/counters/device.c',
    ],
    'wrapped': ['drt_helper_dup_text', 'drt_listen_at', 'g_file_get_contents', 'g_mapped_file_new'],
    'dependencies': [
      drm_backend_dep,
      formats_dep,
      made_up_oa_dep,
      remote_dep,
      session_fixture_dep,
      sqlite_dep,
      sqtt_encoder_dep,
      dependency('libzstd', include_type: 'system'),
    ],
  },
}

foreach name, program : fuzz_programs
  fuzz_deps = program['dependencies'] + test_support_dep
  fuzz_link_args = ['-Wl,--wrap=' + ',--wrap='.join(program['wrapped'])]
  fuzz_lib = static_library(
    'drt-fuzz-' + name,
    'fuzz.c',
    program['sources'],
    objects: program.get('objects', []),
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
      link_args: fuzz_link_args,
      link_depends: catalogues,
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
    link_args: fuzz_link_args + '-fsanitize=fuzzer',
    link_depends: catalogues,
    dependencies: fuzz_deps,
    build_by_default: false,
  )
endforeach
