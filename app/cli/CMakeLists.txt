# A library, because the window program writes a report in the same way as a command does its work.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(stallscope_commands STATIC ${sources})
target_link_libraries(stallscope_commands PUBLIC stallscope_lesson CLI11::CLI11)

add_executable(stallscope-cli main.cpp)
target_link_libraries(stallscope-cli PRIVATE stallscope_commands)
