find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

add_executable(stallscope)
stallscope_add_folders(stallscope .)
stallscope_optimise(stallscope 1)
target_link_libraries(stallscope PRIVATE stallscope_ui stallscope_commands CLI11::CLI11)
