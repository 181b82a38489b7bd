fs = import('fs')

test_home = meson.current_build_dir() / 'home'
lavapipe_icd = '/usr/share/vulkan/icd.d/lvp_icd.@0@.json'.format(host_machine.cpu())
if not fs.exists(lavapipe_icd)
  lavapipe_icd = '/usr/share/vulkan/icd.d/lvp_icd.json'
endif

# Tests see one driver, and nothing of the user's desktop, settings or sessions.
test_env = environment({
  'G_TEST_BUILDDIR': meson.project_build_root(),
  'G_TEST_SRCDIR': meson.project_source_root(),
  'G_DEBUG': 'fatal-warnings',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  'LC_ALL': 'C.UTF-8',
  'LANGUAGE': '',
  'VK_ICD_FILENAMES': lavapipe_icd,
  'VK_DRIVER_FILES': lavapipe_icd,
  'NODEVICE_SELECT': '1',
  # Mesa makes its shader cache only in a folder whose parent exists.
  'XDG_CACHE_HOME': meson.current_build_dir() / 'cache',
  'XDG_CONFIG_HOME': test_home / 'config',
  'XDG_DATA_HOME': test_home / 'data',
  'XDG_STATE_HOME': test_home / 'state',
  'XDG_RUNTIME_DIR': meson.current_build_dir(),
  'DBUS_SESSION_BUS_ADDRESS': 'disabled:',
  'GSETTINGS_BACKEND': 'memory',
  'GIO_USE_VFS': 'local',
  'GDK_BACKEND': 'x11',
  'GSK_RENDERER': 'cairo',
  'GTK_A11Y': 'none',
  'GTK_USE_PORTAL': '0',
  'ADW_DISABLE_PORTAL': '1',
})

test_support_deps = [glib_dep, json_dep, cc.find_library('csv', has_headers: 'csv.h')]
test_support_dep = declare_dependency(
  link_with: static_library(
    'drt-test-support',
    'files.c',
    'isolation.c',
    'process.c',
    'results.c',
    c_args: '-DDRT_BUILD_DIR="@0@"'.format(meson.project_build_root()),
    include_directories: root_inc,
    dependencies: test_support_deps,
  ),
  include_directories: root_inc,
  dependencies: test_support_deps,
)

test_apis_dep = declare_dependency(
  link_whole: static_library('drt-test-apis', 'apis.c', dependencies: apis_dep),
  dependencies: apis_dep,
)
