# It links no Qt, in whose own threads ThreadSanitizer sees races. So the window's worker is compiled a second
# time, which the linter need not see.
add_library(stallscope_worker OBJECT ${PROJECT_SOURCE_DIR}/ui/state/background_worker.cpp)
target_link_libraries(stallscope_worker PRIVATE stallscope_base)
set_target_properties(stallscope_worker PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(threads_test threads_test.cpp)
target_link_libraries(threads_test PRIVATE stallscope_formats stallscope_worker)
set_target_properties(threads_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_test(NAME threads COMMAND threads_test)
