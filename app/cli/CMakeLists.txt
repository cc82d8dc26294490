# A library, because the window program reads its arguments and writes a report in the same way as a command.
add_library(stallscope_commands STATIC)
stallscope_add_folders(stallscope_commands . EXCEPT main.cpp)
stallscope_optimise(stallscope_commands 1)
target_link_libraries(stallscope_commands PUBLIC stallscope_core)

add_executable(stallscope-cli main.cpp)
stallscope_optimise(stallscope-cli 1)
target_link_libraries(stallscope-cli PRIVATE stallscope_commands CLI11::CLI11)
