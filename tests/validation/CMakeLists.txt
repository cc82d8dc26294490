add_executable(stallscope-validate)
stallscope_add_folders(stallscope-validate .)
stallscope_optimise(stallscope-validate 1)
target_link_libraries(stallscope-validate PRIVATE stallscope_core)
