add_executable(stallscope-validate references.cpp trials.cpp validate.cpp)
target_link_libraries(stallscope-validate PRIVATE stallscope_study)
