if(STALLSCOPE_WINDOW)
    add_executable(stallscope-window-bench window_bench.cpp)
    target_link_libraries(stallscope-window-bench PRIVATE stallscope_ui Qt6::Test)
endif()
