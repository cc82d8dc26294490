add_executable(stallscope-validate hidden_faults.cpp references.cpp trials.cpp validate.cpp)
target_link_libraries(stallscope-validate PRIVATE stallscope_study)
