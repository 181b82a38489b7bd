# The library itself is loaded at run time.
amdgpu_headers_dep = dependency(
  'libdrm_amdgpu',
  version: '>= 2.4.110',
  include_type: 'system',
).partial_dependency(compile_args: true, includes: true)

amd_backend_dep = declare_dependency(
  link_with: static_library(
    'drt-amd',
    'clocks.c',
    'device.c',
    'metrics-source.c',
    'metrics.c',
    'sensors.c',
    'sqtt-decoder.c',
    'sqtt-format.c',
    'sqtt-import.c',
    'sqtt-markers.c',
    'sqtt.c',
    'sysfs.c',
    dependencies: [drm_backend_dep, formats_dep, amdgpu_headers_dep],
  ),
  dependencies: [drm_backend_dep, formats_dep],
)
