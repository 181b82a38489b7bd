weston_dep = dependency('libweston-10', required: false, include_type: 'system')
if weston_dep.found()
  shared_module(
    'weston-seat',
    'weston-seat.c',
    dependencies: [weston_dep, dependency('xcb', include_type: 'system')],
  )
endif

desktop_deps = [widgets_dep, test_support_dep]
desktop_dep = declare_dependency(
  link_with: static_library('drt-test-desktop', 'desktop.c', dependencies: desktop_deps),
  dependencies: desktop_deps,
)

foreach name : ['colours', 'graph', 'paint', 'widgets']
  test(
    name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: desktop_dep),
    env: test_env,
    protocol: 'tap',
    suite: 'widgets',
    timeout: 300,
  )
endforeach
