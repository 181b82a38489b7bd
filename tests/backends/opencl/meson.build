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

opencl_faults = shared_module('faults', 'faults.c', dependencies: opencl_headers_dep)

opencl_test = executable(
  'test-opencl',
  'play.c',
  'test-opencl.c',
  dependencies: [test_support_dep, analysis_dep],
  export_dynamic: true,
)
foreach part : ['work', 'queues', 'drivers', 'process']
  test(
    'opencl-' + part,
    opencl_test,
    args: ['-p', '/' + part],
    depends: [drawtime_exe, opencl_agent, opencl_workload, opencl_faults],
    env: test_env,
    protocol: 'tap',
    suite: 'agent',
    timeout: 600,
  )
endforeach
