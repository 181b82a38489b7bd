drawtime_exe = executable(
  'drawtime',
  'cli.c',
  'destination.c',
  'export.c',
  'main.c',
  'record.c',
  'recording.c',
  'report.c',
  c_args: '-DDRT_HAS_WINDOW=@0@'.format(get_option('gui').to_int()),
  dependencies: [record_dep, analysis_dep, formats_dep],
  install: true,
)

if get_option('gui')
  window_exe = executable(
    'drawtime-window',
    'window-main.c',
    dependencies: ui_dep,
    install: true,
    install_dir: get_option('libexecdir') / 'drawtime',
  )
endif
