find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

stallscope_test(${CMAKE_CURRENT_SOURCE_DIR}/drawing_test.cpp stallscope_ui)
stallscope_test(${CMAKE_CURRENT_SOURCE_DIR}/window_test.cpp stallscope_ui)
target_compile_definitions(ui_window_test PRIVATE CLI_PROGRAM="$<TARGET_FILE:stallscope-cli>"
                                                  WINDOW_PROGRAM="$<TARGET_FILE:stallscope>")
add_dependencies(ui_window_test stallscope stallscope-cli)

stallscope_test(${CMAKE_CURRENT_SOURCE_DIR}/packets_test.cpp stallscope_ui)
target_compile_definitions(ui_packets_test PRIVATE WINDOW_PROGRAM="$<TARGET_FILE:stallscope>")
add_dependencies(ui_packets_test stallscope)
