find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(ZLIB REQUIRED)

# One target a layer: every source in core/<name>, linked to the layer below it.
function(stallscope_layer name)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
    add_library(stallscope_${name} STATIC ${sources})
    target_include_directories(stallscope_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(stallscope_${name} ${ARGN})
endfunction()

stallscope_layer(base PRIVATE Boost::headers)
stallscope_layer(scenario PUBLIC stallscope_base PRIVATE nlohmann_json::nlohmann_json)
stallscope_layer(fabric PUBLIC stallscope_scenario PRIVATE Boost::headers)
stallscope_layer(workload PUBLIC stallscope_fabric)
stallscope_layer(flow PUBLIC stallscope_workload)
stallscope_layer(packet PUBLIC stallscope_flow)
stallscope_layer(diagnosis PUBLIC stallscope_fabric)
stallscope_layer(trace PUBLIC stallscope_flow stallscope_diagnosis)
stallscope_layer(study PUBLIC stallscope_packet stallscope_trace Threads::Threads
                 PRIVATE nlohmann_json::nlohmann_json)
stallscope_layer(review PUBLIC stallscope_study PRIVATE nlohmann_json::nlohmann_json)
stallscope_layer(formats PUBLIC stallscope_review PRIVATE Boost::headers nlohmann_json::nlohmann_json)
stallscope_layer(imports PUBLIC stallscope_formats PRIVATE ZLIB::ZLIB nlohmann_json::nlohmann_json)
stallscope_layer(lesson PUBLIC stallscope_imports PRIVATE nlohmann_json::nlohmann_json)

target_compile_definitions(stallscope_base PRIVATE STALLSCOPE_VERSION="${PROJECT_VERSION}")
