# cmake -DFOLDER=... -DQT_PLUGINS=... -P Bundle.cmake copies into an installed folder what its programs need to run.
# It prints each file that it took from this machine.
cmake_minimum_required(VERSION 3.25)

set(plugins imageformats/libqjpeg.so platforminputcontexts/libcomposeplatforminputcontextplugin.so
            platforms/libqoffscreen.so platforms/libqxcb.so xcbglintegrations/libqxcb-glx-integration.so)
foreach(plugin ${plugins})
    cmake_path(GET plugin PARENT_PATH kind)
    file(COPY ${QT_PLUGINS}/${plugin} DESTINATION ${FOLDER}/lib/plugins/${kind})
endforeach()
list(TRANSFORM plugins PREPEND ${QT_PLUGINS}/)

# The graphics driver is loaded into the same process, and a newer one would fail on an older copy of what it uses.
set(left_to_the_machine
    "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+|z|zstd|lzma)\\.so"
    "^lib(GL|GLX|EGL|OpenGL|X11|X11-xcb|xcb|xcb-(glx|randr|shm|sync|xfixes))\\.so")
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${FOLDER}/bin/stallscope ${FOLDER}/bin/stallscope-cli MODULES ${plugins}
     PRE_EXCLUDE_REGEXES ${left_to_the_machine} RESOLVED_DEPENDENCIES_VAR libraries)
file(COPY ${libraries} DESTINATION ${FOLDER}/lib FOLLOW_SYMLINK_CHAIN)

set(fonts DejaVuSans.ttf DejaVuSans-Bold.ttf DejaVuSansMono.ttf DejaVuSansMono-Bold.ttf)
list(TRANSFORM fonts PREPEND /usr/share/fonts/truetype/dejavu/)
set(settings ${CMAKE_CURRENT_LIST_DIR}/../resources/archive)
file(COPY ${fonts} ${settings}/fonts.conf DESTINATION ${FOLDER}/share/stallscope/fonts)
file(COPY ${settings}/qt.conf DESTINATION ${FOLDER}/bin)
file(COPY ${settings}/README.txt DESTINATION ${FOLDER})

execute_process(COMMAND printf "%s\\n" ${plugins} ${libraries} ${fonts} COMMAND_ERROR_IS_FATAL ANY)
