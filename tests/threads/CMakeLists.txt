# It links no Qt, in whose own threads ThreadSanitizer sees races. So the window's worker is compiled a second time.
add_executable(threads_test threads_test.cpp ${PROJECT_SOURCE_DIR}/ui/state/background_worker.cpp)
stallscope_optimise(threads_test 0)
target_link_libraries(threads_test PRIVATE stallscope_core)
set_target_properties(threads_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_test(NAME threads COMMAND threads_test)
