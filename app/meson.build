apis_dep = declare_dependency(
  link_with: static_library('drt-apis', 'apis.c', dependencies: record_dep),
  dependencies: record_dep,
)

backends_deps = [
  amd_backend_dep,
  analysis_dep,
  apis_dep,
  drm_backend_dep,
  formats_dep,
  intel_backend_dep,
  nvidia_backend_dep,
  paint_dep,
]
backends_dep = declare_dependency(
  link_with: static_library(
    'drt-backends',
    'backends.c',
    'overlay.c',
    'stand-in-source.c',
    dependencies: backends_deps,
  ),
  dependencies: backends_deps,
)

drawtime_exe = executable(
  'drawtime',
  'attach.c',
  'cli.c',
  'copy.c',
  'counter-json.c',
  'compare.c',
  'counter-list.c',
  'counters.c',
  'destination.c',
  'doctor.c',
  'everywhere.c',
  'export.c',
  'import.c',
  'list.c',
  'main.c',
  'pipelines.c',
  'range.c',
  'record.c',
  'recording-options.c',
  'recording.c',
  'report.c',
  'serve.c',
  'task.c',
  'traces.c',
  'trigger.c',
  c_args: '-DDRT_HAS_WINDOW=@0@'.format(get_option('gui').to_int()),
  dependencies: [backends_dep, json_dep, remote_dep],
  install: true,
)

man_page = custom_target(
  input: ['../data/write-man-page.py', '../data/drawtime.1.in'],
  output: 'drawtime.1',
  command: [find_program('python3'), '@INPUT@', drawtime_exe, '@OUTPUT@'],
  install: true,
  install_dir: get_option('mandir') / 'man1',
)

if get_option('gui')
  window_exe = executable(
    'drawtime-window',
    'window-main.c',
    dependencies: [ui_dep, backends_dep],
    install: true,
    install_dir: get_option('libexecdir') / 'drawtime',
  )
endif
