find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

add_executable(stallscope main.cpp options.cpp)
target_link_libraries(stallscope PRIVATE stallscope_ui CLI11::CLI11)
