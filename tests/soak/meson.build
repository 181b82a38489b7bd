foreach name : ['kills', 'leaks']
  test(
    name,
    executable(
      'test-' + name,
      'subject.c',
      'test-@0@.c'.format(name),
      dependencies: [record_harness_dep, formats_dep],
    ),
    depends: [
      drawtime_exe,
      gl_workload,
      opencl_agent,
      opencl_workload,
      opengl_targets,
      vulkan_manifest,
      workload_exe,
    ],
    env: test_env,
    protocol: 'tap',
    suite: 'soak',
    timeout: 300,
  )
endforeach
