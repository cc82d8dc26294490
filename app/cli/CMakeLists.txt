file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(stallscope-cli ${sources})
target_link_libraries(stallscope-cli PRIVATE stallscope_study CLI11::CLI11)
