adwaita_dep = declare_dependency(
  dependencies: dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
  compile_args: [
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
)

ui_resources = import('gnome').compile_resources(
  'resources',
  'resources.xml',
  source_dir: ['.', '../data/icons'],
  c_name: 'drt',
  extra_args: '--manual-register',
)

ui_deps = [adwaita_dep, widgets_dep, analysis_dep, record_dep]
ui_dep = declare_dependency(
  link_with: static_library(
    'drt-ui',
    'application.c',
    'chooser.c',
    'details-pane.c',
    'document.c',
    'fact-list.c',
    'frames-pane.c',
    'hues.c',
    'launch-form.c',
    'main-menu.c',
    'numbering.c',
    'output-pane.c',
    'pane.c',
    'preferences.c',
    'recordings.c',
    'row-list.c',
    'session-page.c',
    'session-scene.c',
    'session-status.c',
    'start-page.c',
    'strip-pane.c',
    'summary-pane.c',
    'timeline-pane.c',
    'tooltips.c',
    'tree-columns.c',
    'tree-pane.c',
    'window.c',
    'wording.c',
    'worker.c',
    ui_resources,
    c_args: ['-DG_LOG_DOMAIN="Drawtime"', '-DDRT_RESOURCES="/org/drawtime/Drawtime"'],
    dependencies: ui_deps,
  ),
  sources: compiled_schemas,
  dependencies: ui_deps,
)
