find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)

# Generates everything in msg/, srv/ and action/. The arguments are the packages those depend on.
macro(generate_interfaces)
  foreach(dependency ${ARGN})
    find_package(${dependency} REQUIRED)
  endforeach()
  find_package(action_msgs REQUIRED)

  # The ROS wheels export include folders of the machine that built them.
  get_directory_property(imported_targets IMPORTED_TARGETS)
  list(FILTER imported_targets INCLUDE REGEX "__rosidl_generator_py$")
  set_property(TARGET ${imported_targets} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")

  if(INTERFACES_ONLY)
    # Python needs none of the C++ bindings, which take half of the build.
    list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "_cpp:")
  endif()

  file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
    msg/*.msg srv/*.srv action/*.action)
  rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${ARGN})
  # CMake refuses to export numpy's include folder from a virtual environment inside the checkout.
  set_property(TARGET ${PROJECT_NAME}__rosidl_generator_py PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
endmacro()
