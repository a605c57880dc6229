# What the window needs on a system that has no Qt and no fonts. Adds to `modules`.
set_target_properties(tare-gui PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS tare-gui DESTINATION lib/tare)
install(PROGRAMS archive/tare-gui DESTINATION bin)
install(FILES archive/qt.conf DESTINATION lib/tare)

foreach(plugin platforms/libqxcb platforms/libqoffscreen iconengines/libqsvgicon
               imageformats/libqsvg platformthemes/libqxdgdesktopportal
               platforminputcontexts/libcomposeplatforminputcontextplugin
               platforminputcontexts/libibusplatforminputcontextplugin)
  cmake_path(GET plugin PARENT_PATH kind)
  list(APPEND modules ${TARE_PORTABLE_QT}/lib/qt6/plugins/${plugin}.so)
  install(FILES ${TARE_PORTABLE_QT}/lib/qt6/plugins/${plugin}.so
          DESTINATION lib/tare/qt6/plugins/${kind})
endforeach()

install(DIRECTORY ${qcustomplot_folder}/ DESTINATION lib/tare FILES_MATCHING PATTERN *.so.*)
install(FILES /usr/share/doc/libqcustomplot-dev/copyright
        DESTINATION ${documents}/bundled/qcustomplot)

set(fonts DejaVuSans DejaVuSans-Bold DejaVuSansMono)
list(TRANSFORM fonts REPLACE ".+" "/usr/share/fonts/truetype/dejavu/\\0.ttf")
install(FILES ${fonts} DESTINATION share/tare/fonts)
install(FILES archive/fonts.conf DESTINATION share/tare)
install(FILES /usr/share/doc/fonts-dejavu-core/copyright DESTINATION ${documents}/bundled/dejavu)
