opencl_loader_dep = dependency('OpenCL', include_type: 'system')

opencl_workload = executable(
  'drawtime-opencl-workload',
  'lab.c',
  'scenes-kernels.c',
  'scenes-memory.c',
  'scenes-queues.c',
  include_directories: root_inc,
  dependencies: [opencl_headers_dep, opencl_loader_dep, threads_dep],
)

opencl_rpath_workload = executable(
  'workload-with-rpath',
  objects: opencl_workload.extract_all_objects(recursive: false),
  dependencies: [opencl_loader_dep, threads_dep],
  link_args: '-Wl,--disable-new-dtags,-rpath,$ORIGIN',
)

opencl_faults = shared_module('faults', 'faults.c', dependencies: opencl_headers_dep)

opencl_test = executable(
  'test-opencl',
  'play.c',
  'test-opencl.c',
  dependencies: [test_support_dep, analysis_dep],
  export_dynamic: true,
)
# They do not name the stand-in loader, whose folder Meson would then put in LD_LIBRARY_PATH.
foreach part : ['work', 'queues', 'drivers', 'process']
  test(
    'opencl-' + part,
    opencl_test,
    args: ['-p', '/' + part],
    depends: [
      drawtime_exe,
      opencl_agent,
      opencl_faults,
      opencl_rpath_workload,
      opencl_workload,
    ],
    env: test_env,
    protocol: 'tap',
    suite: 'agent',
    timeout: 600,
  )
endforeach

opencl_bench = executable(
  'bench-enqueue',
  'bench-enqueue.c',
  include_directories: root_inc,
  dependencies: [opencl_headers_dep, opencl_loader_dep],
)
opencl_launchers = {
  'dormant': ['run'],
  'recording': ['record', '--force', '-o', meson.current_build_dir() / 'bench.drawtime'],
}
foreach name, verb : opencl_launchers
  benchmark(
    'opencl-' + name,
    drawtime_exe,
    args: verb + ['--', opencl_bench, opencl_agent],
    timeout: 300,
  )
endforeach
