cmake_minimum_required(VERSION 3.20)
project(sum C)

find_package(Vulkan REQUIRED)
find_program(SPVKIT spvkit HINTS node_modules/.bin REQUIRED)

# With -g, a finding shows its line of the source.
add_custom_command(
  OUTPUT sum.spv
  COMMAND ${SPVKIT} compile -g sum.comp -o ${CMAKE_CURRENT_BINARY_DIR}/sum.spv
  DEPENDS sum.comp
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)

add_executable(sum-test sum-test.c sum.spv)
target_link_libraries(sum-test Vulkan::Vulkan)

enable_testing()
add_test(NAME sum COMMAND sum-test)
