file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(stallscope-cli ${sources})
target_link_libraries(stallscope-cli PRIVATE stallscope_formats CLI11::CLI11)
