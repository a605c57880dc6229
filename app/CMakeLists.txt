tare_sources(cli_sources cli)
add_executable(tare ${cli_sources})
target_link_libraries(tare PRIVATE Tare::core CLI11::CLI11)
target_precompile_headers(tare PRIVATE ${common_headers})

tare_sources(sample_sources sample)
add_executable(tare-sample ${sample_sources})
target_link_libraries(tare-sample PRIVATE Tare::core)

if(TARE_WORKER)
  find_package(onnxruntime REQUIRED)
  find_path(onnxruntime_headers onnxruntime_cxx_api.h REQUIRED
            PATH_SUFFIXES onnxruntime onnxruntime/core/session)
  tare_sources(worker_sources worker)
  add_executable(tare-worker ${worker_sources})
  target_include_directories(tare-worker SYSTEM PRIVATE ${onnxruntime_headers})
  target_link_libraries(tare-worker PRIVATE Tare::core onnxruntime::onnxruntime)
  # It needs neither libonnx nor protobuf, and starts faster without them.
  target_link_options(tare-worker PRIVATE LINKER:--as-needed)
endif()

if(TARE_GUI)
  tare_sources(gui_sources gui)
  add_executable(tare-gui ${gui_sources})
  target_link_libraries(tare-gui PRIVATE tare_ui)
endif()
