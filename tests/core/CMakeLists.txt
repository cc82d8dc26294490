find_package(rapidcheck REQUIRED)
find_package(Boost REQUIRED CONFIG)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
foreach(source ${sources})
    stallscope_test(${source} stallscope_lesson rapidcheck Boost::headers)
endforeach()
