find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

add_executable(stallscope main.cpp opening.cpp options.cpp report_run.cpp)
target_link_libraries(stallscope PRIVATE stallscope_ui stallscope_commands)
