find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
foreach(source ${sources})
    stallscope_test(${source} stallscope_ui)
    stallscope_test_runs(${source} stallscope stallscope-cli)
endforeach()
