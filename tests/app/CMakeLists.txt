file(GLOB sources CONFIGURE_DEPENDS *cli_test.cpp)
foreach(source ${sources})
    stallscope_test(${source} stallscope_formats)
    stallscope_test_runs(${source} stallscope-cli)
endforeach()

if(UNIX)
    stallscope_test(${CMAKE_CURRENT_SOURCE_DIR}/layer_check_test.cpp stallscope_base)
endif()
