remote_dep = declare_dependency(
  link_with: static_library(
    'drt-remote',
    'far-recording.c',
    'link.c',
    'machine.c',
    'protocol.c',
    'relay.c',
    'server.c',
    'ssh.c',
    'survey-coding.c',
    # Or link.h would hide the C library's.
    implicit_include_directories: false,
    dependencies: doctor_dep,
  ),
  dependencies: doctor_dep,
)
