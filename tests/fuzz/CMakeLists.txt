# Every build compiles the fuzzer's entry, so that the linter sees it. Only Clang can link it.
add_library(stallscope_fuzzing STATIC every_reader.cpp fuzzer.cpp)
stallscope_optimise(stallscope_fuzzing 0)
target_link_libraries(stallscope_fuzzing PUBLIC stallscope_core)

if(STALLSCOPE_FUZZ)
    add_executable(stallscope-fuzzer fuzzer.cpp)
    target_link_libraries(stallscope-fuzzer PRIVATE stallscope_fuzzing)
    target_link_options(stallscope-fuzzer PRIVATE -fsanitize=fuzzer)
endif()
