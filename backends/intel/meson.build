intel_backend_dep = declare_dependency(
  link_with: static_library(
    'drt-intel',
    'oa-counters.c',
    'oa-device.c',
    'oa-equations.c',
    'oa-folder.c',
    'oa-i915.c',
    'oa-import.c',
    'oa-recording.c',
    'oa-reports.c',
    'oa-source.c',
    'oa-xe.c',
    'oa-xml.c',
    'sysfs.c',
    dependencies: [drm_backend_dep, formats_dep],
  ),
  dependencies: [drm_backend_dep, formats_dep],
)
