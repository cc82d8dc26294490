find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

# "flow/ring_test.cpp" in core/ becomes the test core_flow_ring.
function(stallscope_test_name source output)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/tests ${source})
    string(REGEX REPLACE "_test\\.cpp$" "" name ${name})
    string(REPLACE "/" "_" name ${name})
    set(${output} ${name} PARENT_SCOPE)
endfunction()

# A Qt Test program from one source file.
function(stallscope_test source)
    stallscope_test_name(${source} name)
    add_executable(${name}_test ${source})
    target_link_libraries(${name}_test PRIVATE Qt6::Test ${ARGN})
    target_compile_definitions(${name}_test PRIVATE STALLSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    set_target_properties(${name}_test PROPERTIES AUTOMOC ON
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    if(NOT STALLSCOPE_SANITIZE AND CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
        # The code under test is optimised; optimising the tests too only slows the build.
        target_compile_options(${name}_test PRIVATE -O0)
    endif()
    add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

# Gives a test the paths of programs, as CLI_PROGRAM and WINDOW_PROGRAM.
function(stallscope_test_runs source)
    stallscope_test_name(${source} name)
    add_dependencies(${name}_test ${ARGN})
    target_compile_definitions(${name}_test PRIVATE CLI_PROGRAM="$<TARGET_FILE:stallscope-cli>")
    if(stallscope IN_LIST ARGN)
        target_compile_definitions(${name}_test PRIVATE WINDOW_PROGRAM="$<TARGET_FILE:stallscope>")
    endif()
endfunction()

add_subdirectory(core)
add_subdirectory(app)
if(STALLSCOPE_WINDOW)
    add_subdirectory(ui)
endif()
add_subdirectory(bench)
add_subdirectory(fuzz)
add_subdirectory(threads)
add_subdirectory(validation)
