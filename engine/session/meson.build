session_dep = declare_dependency(dependencies: [glib_dep, wire_dep])
