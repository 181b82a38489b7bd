project(
  'drawtime', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-Wno-unused-parameter',
  '-Wno-missing-field-initializers',
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wstrict-prototypes',
  '-Wformat=2',
  '-Wno-format-nonliteral',
  '-Wvla',
  language: 'c',
)

app_id = 'org.drawtime.Drawtime'
prefix = get_option('prefix')

config = configuration_data()
config.set_quoted('DRT_VERSION', meson.project_version())
config.set_quoted('DRT_APP_ID', app_id)
config.set_quoted('GETTEXT_PACKAGE', meson.project_name())
config.set_quoted('DRT_LOCALEDIR', prefix / get_option('localedir'))
config.set_quoted('DRT_BINDIR', prefix / get_option('bindir'))
config.set_quoted('DRT_LIBEXECDIR', prefix / get_option('libexecdir') / 'drawtime')
config.set_quoted('DRT_AGENTDIR', prefix / get_option('libdir') / 'drawtime')
config.set_quoted('DRT_DATADIR', prefix / get_option('datadir') / 'drawtime')
config.set_quoted('DRT_SCHEMADIR', prefix / get_option('datadir') / 'glib-2.0/schemas')
configure_file(output: 'config.h', configuration: config)

# Includes are spelled from here. What a folder may use is settled by its dependencies.
root_inc = include_directories('.')

m_dep = cc.find_library('m')
threads_dep = dependency('threads')
glib_dep = declare_dependency(
  dependencies: dependency('gio-unix-2.0', version: '>= 2.74', include_type: 'system'),
  compile_args: [
    '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
    '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  ],
)
json_dep = dependency('json-glib-1.0', include_type: 'system')
vulkan_dep = dependency('vulkan', version: '>= 1.3.239', include_type: 'system')
vulkan_headers_dep = vulkan_dep.partial_dependency(compile_args: true, includes: true)

subdir('engine/wire')
subdir('engine/counters')
subdir('engine/agent')
subdir('engine/session')
subdir('engine/analysis')
subdir('engine/formats')
subdir('engine/record')
subdir('engine/doctor')
subdir('engine/remote')
subdir('backends/vulkan')
subdir('backends/opengl')
subdir('backends/platforms')
subdir('backends/opencl')
subdir('backends/drm')
subdir('backends/amd')
subdir('backends/intel')
subdir('backends/nvidia')
subdir('data')
subdir('app/demo')
subdir('app/demo/example')
subdir('widgets/paint')
if get_option('gui')
  subdir('widgets')
  subdir('ui')
endif
subdir('app')
subdir('po')
if get_option('tests')
  subdir('tests')
endif
