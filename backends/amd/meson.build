# The library itself is loaded at run time.
amdgpu_headers_dep = dependency(
  'libdrm_amdgpu',
  version: '>= 2.4.110',
  include_type: 'system',
).partial_dependency(compile_args: true, includes: true)

code_object_deps = [
  dependency('libelf', include_type: 'system'),
  dependency('mpack', include_type: 'system'),
]

amd_backend_dep = declare_dependency(
  link_with: static_library(
    'drt-amd',
    'clocks.c',
    'code-object.c',
    'device.c',
    'metrics-source.c',
    'metrics.c',
    'radv-tracer.c',
    'rgp-counters.c',
    'rgp-import.c',
    'rgp-pipelines.c',
    'rgp-queues.c',
    'rgp.c',
    'sensors.c',
    'slab.c',
    'spm.c',
    'sqtt-decoder.c',
    'sqtt-format.c',
    'sqtt-import.c',
    'sqtt-markers.c',
    'sqtt.c',
    'sysfs.c',
    dependencies: [drm_backend_dep, formats_dep, amdgpu_headers_dep, code_object_deps],
  ),
  dependencies: [drm_backend_dep, formats_dep],
)
