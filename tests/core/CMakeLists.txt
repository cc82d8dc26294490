find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
foreach(source ${sources})
    stallscope_test(${source} stallscope_study rapidcheck)
endforeach()
