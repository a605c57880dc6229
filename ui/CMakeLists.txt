tare_sources(sources .)
file(GLOB resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*.qrc)
add_library(tare_ui STATIC ${sources} ${resources})
set_target_properties(tare_ui PROPERTIES AUTOMOC ON AUTORCC ON LINKER_LANGUAGE CXX)
target_link_libraries(tare_ui
  PUBLIC Tare::core Qt6::Widgets
  PRIVATE Qt6::Svg Qt6::PrintSupport QCustomPlotQt6::QCustomPlotQt6)
