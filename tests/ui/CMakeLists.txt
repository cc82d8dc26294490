find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
foreach(source ${sources})
    stallscope_test(${source} stallscope_ui Qt6::Svg)
    stallscope_test_runs(${source} stallscope stallscope-cli)
endforeach()
