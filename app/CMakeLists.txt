tare_sources(cli_sources cli)
add_executable(tare ${cli_sources})
target_link_libraries(tare PRIVATE Tare::core CLI11::CLI11)
# Nearly all of this is the parser of arguments, which is slow to optimize and runs once.
target_compile_options(tare PRIVATE -O1)

if(TARE_WORKER)
  # The worker loads the runtime when it starts, from lib/tare. It is built with the headers alone.
  if(NOT SKBUILD)
    find_library(TARE_RUNTIME onnxruntime REQUIRED DOC "The ONNX Runtime library that comes with Tare")
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tare)
    file(CREATE_LINK ${TARE_RUNTIME} ${PROJECT_BINARY_DIR}/lib/tare/libonnxruntime.so SYMBOLIC)
  endif()
  find_path(onnxruntime_headers onnxruntime_cxx_api.h REQUIRED
            PATH_SUFFIXES onnxruntime onnxruntime/core/session)
  tare_sources(worker_sources worker)
  add_executable(tare-worker ${worker_sources})
  target_include_directories(tare-worker SYSTEM PRIVATE ${onnxruntime_headers})
  target_link_libraries(tare-worker PRIVATE Tare::core)
  # It needs neither libonnx nor protobuf, and starts faster without them.
  target_link_options(tare-worker PRIVATE LINKER:--as-needed)
endif()

if(TARE_GUI)
  tare_sources(gui_sources gui)
  add_executable(tare-gui ${gui_sources})
  target_link_libraries(tare-gui PRIVATE tare_ui)
endif()

if(TARE_PYTHON)
  add_subdirectory(python)
endif()

# The rest is not in the wheel.
if(SKBUILD)
  return()
endif()

tare_sources(sample_sources sample)
add_executable(tare-sample ${sample_sources})
target_link_libraries(tare-sample PRIVATE Tare::core)

# The installed library: a small fixed interface, with the core hidden inside it.
file(GLOB library_sources CONFIGURE_DEPENDS library/*.cpp)
add_library(tare_library SHARED ${library_sources})
set_target_properties(tare_library PROPERTIES OUTPUT_NAME tare EXPORT_NAME core
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tare)
target_include_directories(tare_library PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/library/include> $<INSTALL_INTERFACE:include>)
target_compile_features(tare_library PUBLIC cxx_std_20)
target_link_libraries(tare_library PRIVATE Tare::core)
# libonnx needs a newer C++ runtime than a user's linker may know; it is bundled, and found at load.
target_link_options(tare_library PRIVATE LINKER:--exclude-libs,ALL
  INTERFACE LINKER:--allow-shlib-undefined)

add_executable(library_example library/example/main.cpp)
set_target_properties(library_example PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(library_example PRIVATE tare_library)
# The linter finds every source from the project's root.
target_include_directories(library_example PRIVATE ${PROJECT_SOURCE_DIR})
