# The package's folder is a small installed tree, with the module at its top.
set_target_properties(tare tare-worker PROPERTIES INSTALL_RPATH $ORIGIN/../lib/tare)
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/lib/tare)
install(TARGETS tare tare-worker DESTINATION bin)
install(TARGETS _core DESTINATION .)

install(CODE "set(programs [[$<TARGET_FILE:tare>]] [[$<TARGET_FILE:tare-worker>]])
  set(conda_prefixes [[${conda_prefixes}]])
  set(documents licenses)")
install(SCRIPT ../bundle.cmake)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND [[${CMAKE_COMMAND}]] -E env
  [[PATH=${TARE_PORTABLE}/bin]] [[${Python_EXECUTABLE}]] [[${CMAKE_CURRENT_SOURCE_DIR}/isolate.py]]
  \"\${CMAKE_INSTALL_PREFIX}\")")
