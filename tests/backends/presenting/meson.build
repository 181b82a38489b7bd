presenter_exe = executable(
  'presenter',
  'presenter.c',
  '../../../app/demo/window.c',
  '../../workloads/sanitizers.c',
  dependencies: [glib_dep, kit_dep, xcb_dep],
  export_dynamic: true,
)

foreach name : ['latency', 'overlay']
  test(
    'vulkan-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      'showing.c',
      link_with: take_lib,
      dependencies: [take_deps, backends_dep, xcb_dep],
    ),
    depends: [drawtime_exe, vulkan_manifest, presenter_exe, fault_layer],
    env: test_env,
    protocol: 'tap',
    suite: 'app',
    timeout: 600,
  )
endforeach
