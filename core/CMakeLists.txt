tare_sources(sources .)
set(page_folder ${PROJECT_SOURCE_DIR}/resources/report)
file(GLOB page_parts CONFIGURE_DEPENDS ${page_folder}/*)
add_custom_command(OUTPUT report_page.cpp DEPENDS ${page_parts}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=report_page.cpp -P ${page_folder}/embed.cmake)
set(target_folder ${PROJECT_SOURCE_DIR}/resources/targets)
file(GLOB target_files CONFIGURE_DEPENDS ${target_folder}/*.json)
add_custom_command(OUTPUT target_files.cpp DEPENDS ${target_files} ${target_folder}/embed.cmake
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=target_files.cpp -P ${target_folder}/embed.cmake)

add_library(tare_core STATIC ${sources} report_page.cpp target_files.cpp)
add_library(Tare::core ALIAS tare_core)
target_include_directories(tare_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tare_core
  PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS}
  PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf PkgConfig::xxhash
          PkgConfig::highway nlohmann_json::nlohmann_json ${formats_LINK_LIBRARIES})
if(TARE_SANITIZE MATCHES address)
  # The rest of such a build stays unoptimized, which compiles in half the time.
  target_compile_options(tare_core PRIVATE -O1)
endif()
set_source_files_properties(base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS TARE_VERSION="${PROJECT_VERSION}")
