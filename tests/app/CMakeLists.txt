stallscope_test(${CMAKE_CURRENT_SOURCE_DIR}/cli_test.cpp stallscope_study)
target_compile_definitions(app_cli_test PRIVATE CLI_PROGRAM="$<TARGET_FILE:stallscope-cli>")
add_dependencies(app_cli_test stallscope-cli)

if(UNIX)
    stallscope_test(${CMAKE_CURRENT_SOURCE_DIR}/layer_check_test.cpp stallscope_base)
endif()
