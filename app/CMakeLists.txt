tare_sources(cli_sources cli)
add_executable(tare ${cli_sources})
target_link_libraries(tare PRIVATE Tare::core CLI11::CLI11)
target_precompile_headers(tare PRIVATE ${common_headers})

tare_sources(sample_sources sample)
add_executable(tare-sample ${sample_sources})
target_link_libraries(tare-sample PRIVATE Tare::core)

if(TARE_GUI)
  tare_sources(gui_sources gui)
  add_executable(tare-gui ${gui_sources})
  target_link_libraries(tare-gui PRIVATE tare_ui)
endif()
