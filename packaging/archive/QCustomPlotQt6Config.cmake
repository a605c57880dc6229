# conda-forge has no QCustomPlot. Debian's works with any later Qt 6, and needs glibc 2.29. It is
# copied, since the system's folders would bring their own C library into the build.
set(qcustomplot_folder ${PROJECT_BINARY_DIR}/qcustomplot)
file(COPY /usr/include/qcustomplot.h DESTINATION ${qcustomplot_folder})
file(COPY /usr/lib/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu/libQCustomPlotQt6.so
     DESTINATION ${qcustomplot_folder} FOLLOW_SYMLINK_CHAIN)
add_library(QCustomPlotQt6::QCustomPlotQt6 SHARED IMPORTED)
set_target_properties(QCustomPlotQt6::QCustomPlotQt6 PROPERTIES
  IMPORTED_LOCATION ${qcustomplot_folder}/libQCustomPlotQt6.so
  INTERFACE_INCLUDE_DIRECTORIES ${qcustomplot_folder}
  INTERFACE_COMPILE_DEFINITIONS QCUSTOMPLOT_USE_LIBRARY)
