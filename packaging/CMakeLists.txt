if(SKBUILD)
  add_subdirectory(wheel)
  return()
endif()

set(documents share/doc/tare)

# Programs find the bundled libraries relative to themselves, so an installed tree can be moved.
set(programs tare)
if(TARE_WORKER)
  list(APPEND programs tare-worker)
endif()
if(TARE_GUI AND NOT TARE_PORTABLE)
  list(APPEND programs tare-gui)
endif()
set_target_properties(${programs} PROPERTIES INSTALL_RPATH $ORIGIN/../lib/tare)
set_target_properties(tare_library PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS ${programs} DESTINATION bin)
if(TARE_GUI AND TARE_PORTABLE)
  include(archive/window.cmake)
  list(APPEND programs tare-gui)
endif()

include(CMakePackageConfigHelpers)
install(TARGETS tare_library EXPORT TareConfig DESTINATION lib/tare)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/app/library/include/tare DESTINATION include)
install(EXPORT TareConfig NAMESPACE Tare:: DESTINATION lib/cmake/Tare)
write_basic_package_version_file(TareConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/TareConfigVersion.cmake DESTINATION lib/cmake/Tare)

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
  ${PROJECT_SOURCE_DIR}/LICENSE.md
        DESTINATION ${documents})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE.md DESTINATION ${documents} RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/LICENSES ${PROJECT_SOURCE_DIR}/docs
                  ${PROJECT_SOURCE_DIR}/app/library/example DESTINATION ${documents})

if(TARE_WORKER)
  file(REAL_PATH ${TARE_RUNTIME} runtime)
  install(FILES ${runtime} DESTINATION lib/tare RENAME libonnxruntime.so)
  # In its makers' wheel, the licences are one folder up.
  cmake_path(GET runtime PARENT_PATH runtime_folder)
  install(FILES ${runtime_folder}/../LICENSE ${runtime_folder}/../ThirdPartyNotices.txt
          DESTINATION ${documents}/bundled/onnxruntime OPTIONAL)
endif()

add_custom_command(OUTPUT tare.1 tare.bash DEPENDS tare
  COMMAND tare --man-page > tare.1
  COMMAND tare --bash-completion > tare.bash)
add_custom_target(manual ALL DEPENDS tare.1 tare.bash)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tare.1 DESTINATION share/man/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tare.bash DESTINATION share/bash-completion/completions
        RENAME tare)

if(TARE_GUI)
  install(FILES tare.desktop DESTINATION share/applications)
  install(FILES org.tare.Tare.metainfo.xml DESTINATION share/metainfo)
  install(FILES tare-mime.xml DESTINATION share/mime/packages RENAME tare.xml)
  install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/tare.svg
          DESTINATION share/icons/hicolor/scalable/apps)
endif()

if(conda_prefixes)
  list(TRANSFORM programs REPLACE "(.+)" "[[$<TARGET_FILE:\\1>]]" OUTPUT_VARIABLE built)
  list(JOIN built " " built)
  install(CODE "set(programs ${built})
    set(modules [[${modules}]])
    set(conda_prefixes [[${conda_prefixes}]])
    set(documents ${documents})")
  install(SCRIPT bundle.cmake)
endif()

if(TARE_PORTABLE)
  set(CPACK_GENERATOR TGZ)
else()
  set(CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_NAME tare)
set(CPACK_PACKAGE_CONTACT "The Tare project")
set(CPACK_PACKAGE_DESCRIPTION "Tare shows an ONNX model's graph, explains every byte of its size,
and makes it smaller without breaking it, in a window or on the command line.")
set(CPACK_PACKAGE_FILE_NAME tare-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(TARE_GUI)
  # Qt loads these at run time.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS qt6-qpa-plugins)
endif()
include(CPack)
