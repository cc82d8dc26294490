find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets OpenGL Charts)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(stallscope_ui STATIC ${sources})
set_target_properties(stallscope_ui PROPERTIES AUTOMOC ON)
target_link_libraries(stallscope_ui PUBLIC stallscope_lesson Qt6::Widgets PRIVATE Qt6::OpenGL Qt6::Charts)

# Built into the program under their paths in this tree, such as :/scenarios/opening.json.
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*.vert
     ${PROJECT_SOURCE_DIR}/resources/*.frag ${PROJECT_SOURCE_DIR}/resources/*.png
     ${PROJECT_SOURCE_DIR}/scenarios/*.json ${PROJECT_SOURCE_DIR}/lessons/*.json
     ${PROJECT_SOURCE_DIR}/resources/*.json)
qt_add_resources(stallscope_ui embedded PREFIX / BASE ${PROJECT_SOURCE_DIR} FILES ${embedded})
