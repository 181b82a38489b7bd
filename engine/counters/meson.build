counters_dep = declare_dependency(dependencies: [wire_dep, m_dep])
