data_targets = [man_page, demo_exe, drawtime_exe]
if get_option('gui')
  data_targets += [desktop_file, metainfo_file, mime_file, window_exe]
endif

foreach name : ['files', 'installed']
  test(
    'install-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      c_args: ['-DDRT_PREFIX="@0@"'.format(prefix), '-DDRT_HAS_WINDOW=@0@'.format(get_option('gui').to_int())],
      link_with: cli_harness_lib,
      dependencies: record_harness_dep,
    ),
    depends: [data_targets, fake_agent_exe, workload_exe, vulkan_probe, vulkan_manifest],
    env: test_env,
    protocol: 'tap',
    suite: 'app',
    timeout: 300,
  )
endforeach
