foreach name : ['attaching', 'auto', 'clock', 'config', 'frames', 'map', 'pictures', 'reader', 'thread', 'tree']
  test(
    'agent-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: [agent_dep, test_support_dep]),
    env: test_env,
    protocol: 'tap',
    suite: 'agent',
    timeout: 300,
  )
endforeach
